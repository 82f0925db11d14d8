/** The revisions in Helm's records, and what each has changed. */
import { Undo2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Link, useParams } from 'react-router';
import type { ChartDetails, RevisionDiff, RevisionSummary } from '../../cli/ui/views.js';
import { pathOf, useLiveQuery } from '../data/charts.js';
import { Age, Badge } from '../parts/badges.js';
import { Diff } from '../parts/diff.js';
import { Answer, Empty } from '../parts/notices.js';
import { RollbackDialog } from './actions.js';

const TONES: Record<string, 'good' | 'bad' | undefined> = { deployed: 'good', failed: 'bad' };

export function Revisions({ chart }: { chart: ChartDetails }): ReactNode {
  const query = useLiveQuery<RevisionSummary[]>(pathOf(chart, '/revisions'), `${chart.revision} ${chart.reason}`);
  const shown = Number(useParams().revision) || (query.data?.[0]?.revision ?? 1);
  return (
    <Answer query={query}>
      {(revisions) =>
        revisions.length === 0 ? (
          <Empty title="The release has no revision" />
        ) : (
          <div className="columns narrow">
            <nav className="panel revisions" aria-label="Revisions">
              {revisions.map(({ revision, status, chartVersion, deployedAt }) => (
                <Link
                  key={revision}
                  to={pathOf(chart, `/revisions/${revision}`)}
                  aria-current={revision === shown && 'page'}
                >
                  <b>Revision {revision}</b> <Badge tone={TONES[status]}>{status}</Badge>
                  <span className="quiet clip">{chartVersion}</span>
                  <span className="quiet">{deployedAt && <Age time={deployedAt} />}</span>
                </Link>
              ))}
            </nav>
            <Revision
              key={shown}
              chart={chart}
              revision={shown}
              isStored={revisions.some((each) => each.revision === shown)}
            />
          </div>
        )
      }
    </Answer>
  );
}

function Revision({
  chart,
  revision,
  isStored,
}: {
  chart: ChartDetails;
  revision: number;
  isStored: boolean;
}): ReactNode {
  const query = useLiveQuery<RevisionDiff>(pathOf(chart, `/revisions/${revision}`));
  const [asking, setAsking] = useState(false);
  const made = chart.history.find((each) => each.kind === 'Change' && each.change.revision === revision);
  const { trigger, approval } = made?.kind === 'Change' ? made.words : { trigger: '', approval: '' };
  return (
    <section>
      <div className="heading">
        <h2>What revision {revision} changed</h2>
        {chart.mayPatch && isStored && revision !== chart.revision && (
          <button onClick={() => setAsking(true)}>
            <Undo2 aria-hidden size={15} /> Roll back to revision {revision}
          </button>
        )}
      </div>
      <Answer query={query}>
        {({ from, add, change, remove, diffs }) => (
          <>
            <p className="lead">
              {from ? `Against revision ${from.revision}` : 'An install'}: {add} added, {change} changed, {remove}{' '}
              removed.
              {trigger && ` It was caused by ${trigger}.`} {approval && <Badge tone="info">Approved: {approval}</Badge>}
            </p>
            {diffs.length > 0 && <Diff diffs={diffs} />}
          </>
        )}
      </Answer>
      {asking && <RollbackDialog chart={chart} revision={revision} onClose={() => setAsking(false)} />}
    </section>
  );
}
