import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { ChartDetails } from '../../cli/ui/views.js';
import { pathOf } from '../data/charts.js';
import { Age, Health } from '../parts/badges.js';
import { Empty } from '../parts/notices.js';
import { Timeline } from '../parts/timeline.js';
import { JobLog } from './log.js';

/** By their labels. One that is not known is falsy. */
function factsOf(chart: ChartDetails): Record<string, ReactNode> {
  const { source, release, healthy, hold, nextRetryAt, nextWindowAt, dependsOn, context } = chart;
  return {
    Source: source,
    Version: release?.chartVersion && <code>{release.chartVersion}</code>,
    'App version': release?.appVersion && <code>{release.appVersion}</code>,
    Commit: release?.commit && <code>{release.commit.slice(0, 12)}</code>,
    Release: release?.revision && `${release.namespace}/${release.name}, revision ${release.revision}`,
    Health: healthy && (
      <>
        <Health row={chart} /> {healthy.message && <p className="quiet">{healthy.message}</p>}
      </>
    ),
    Workloads: release?.workloads?.length ? release.workloads.map((each) => <p key={each}>{each}</p>) : undefined,
    Hold: hold,
    'Next retry': nextRetryAt && <Age time={nextRetryAt} />,
    'Next window': nextWindowAt && <Age time={nextWindowAt} />,
    'Depends on':
      dependsOn.length > 0 &&
      dependsOn.map((key) => (
        <p key={key}>
          <Link to={pathOf({ key, context })}>{key}</Link>
        </p>
      )),
  };
}

/** What is deployed, and the history. While a Job runs, or after it has failed, its log comes first. */
export function Summary({ chart }: { chart: ChartDetails }): ReactNode {
  const { history, job, phase } = chart;
  return (
    <>
      {job && (job.isRunning || (phase === 'Failed' && history.length > 0)) && <JobLog chart={chart} isBrief />}
      <div className="columns">
        <section>
          <h2>Release</h2>
          <dl className="panel facts">
            {Object.entries(factsOf(chart)).map(
              ([name, fact]) =>
                fact && (
                  <div key={name}>
                    <dt>{name}</dt>
                    <dd>{fact}</dd>
                  </div>
                ),
            )}
          </dl>
        </section>
        <section>
          <h2>History</h2>
          {history.length > 0 ? <Timeline entries={history} /> : <Empty title="No Job has ended yet" />}
        </section>
      </div>
    </>
  );
}
