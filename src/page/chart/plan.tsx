/** One waiting plan. It stays on screen as it was read, and the button approves that plan and no other. */
import { useQuery } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { Link } from 'react-router';
import type { ChartDetails, PlanView } from '../../cli/ui/views.js';
import { getJson } from '../data/api.js';
import { nameIn, pathOf, useDetails, type ChartAddress } from '../data/charts.js';
import { useFeed } from '../data/feed.js';
import { Badge } from '../parts/badges.js';
import { Confirm } from '../parts/confirm.js';
import { Diff } from '../parts/diff.js';
import { Heading } from '../parts/heading.js';
import { Answer, Notice } from '../parts/notices.js';
import { READ_ONLY } from './actions.js';

const TONES = { Add: 'good', Change: 'warn', Remove: 'bad' } as const;

export function PlanReview({ address }: { address: ChartAddress }): ReactNode {
  const path = pathOf(address, '/plan');
  const query = useQuery({
    queryKey: [path],
    queryFn: ({ signal }) => getJson<PlanView>(path, signal),
    gcTime: 0,
    refetchOnReconnect: false,
  });
  const { data: chart } = useDetails(address);
  const [asking, setAsking] = useState(false);
  const [approved, setApproved] = useState<string>();
  const view = query.data;
  const isPending = !!view && chart?.plan?.id === view.plan.id;
  const place = useFeed().contexts.length > 1 ? ` / ${address.context}` : '';

  return (
    <>
      <Heading
        title={address.key}
        above={
          <>
            <Link to="/approvals">Approvals</Link>
            {place}
          </>
        }
      >
        <Link className="button" to={pathOf(address)}>
          Open the chart
        </Link>
        {chart?.mayPatch === false && <p className="quiet">{READ_ONLY}</p>}
        {view && chart?.mayPatch && (
          <button
            className={view.deletesData ? 'danger' : 'primary'}
            disabled={!isPending}
            onClick={() => setAsking(true)}
          >
            Approve plan {view.plan.id}
          </button>
        )}
      </Heading>
      {chart && !isPending && !query.isPending && (
        <Fate chart={chart} shown={view?.plan.id} approved={approved} onShow={() => void query.refetch()} />
      )}
      <Answer query={query}>{(each) => <Plan view={each} />}</Answer>
      {asking && view && (
        <ApprovalDialog
          address={address}
          view={view}
          onClose={(summary) => {
            setAsking(false);
            if (summary) setApproved(view.plan.id);
          }}
        />
      )}
    </>
  );
}

/** What has become of a plan that no longer waits. */
function Fate({
  chart,
  shown,
  approved,
  onShow,
}: {
  chart: ChartDetails;
  shown?: string;
  approved?: string;
  onShow: () => void;
}): ReactNode {
  if (chart.plan)
    return (
      <Notice tone="warn" title={shown ? 'A newer plan has replaced this one' : 'A plan is waiting now'}>
        <p>
          <button onClick={onShow}>Show plan {chart.plan.id}</button>
        </p>
      </Notice>
    );
  if (!shown) return null;
  return (
    <Notice
      tone={approved === shown ? 'good' : 'info'}
      title={approved === shown ? 'You have approved this plan' : 'This plan no longer waits'}
    >
      The chart is now {chart.reason}. <Link to={pathOf(chart)}>Follow it</Link>
    </Notice>
  );
}

function Plan({ view }: { view: PlanView }): ReactNode {
  const { plan, fromVersion, counts, risks, diffs, remarks, withoutDiff } = view;
  const unlisted = (plan.risk ?? 0) - risks.length;
  return (
    <>
      {risks.length > 0 && (
        <section>
          <h2>Risks</h2>
          <ul className="panel risks">
            {risks.map(({ kind, text }, index) => (
              <li key={index}>
                <Badge tone={kind === 'DataDeleted' || kind === 'Refused' ? 'bad' : 'warn'}>{kind}</Badge>{' '}
                <span>{text}</span>
              </li>
            ))}
            {unlisted > 0 && <li>There are {unlisted} more, which the remarks below list.</li>}
          </ul>
        </section>
      )}
      <section>
        <h2>Changes</h2>
        <p className="lead">
          <code>{[...new Set([fromVersion ?? 'install', plan.chartVersion])].join(' → ')}</code> {counts}.
          {risks.length === 0 && ' It has no risk.'}
          {plan.restarts &&
            ` It restarts ${plan.restarts.join(', ')}${(plan.restart ?? 0) > plan.restarts.length ? ' and more' : ''}.`}
        </p>
        {diffs.length > 0 && <Diff diffs={diffs} />}
        {withoutDiff && (
          <>
            <Notice tone="warn" title="The objects are listed without their diffs">
              {withoutDiff}
            </Notice>
            <ul className="panel risks">
              {plan.changes.map(({ action, object }, index) => (
                <li key={index}>
                  <Badge tone={TONES[action]}>{action}</Badge> <span>{object}</span>
                </li>
              ))}
            </ul>
          </>
        )}
      </section>
      {remarks.length > 0 && (
        <details className="panel remarks" open={unlisted > 0}>
          <summary>Remarks from the Job</summary>
          {remarks.map((text, index) => (
            <p key={index}>{text}</p>
          ))}
        </details>
      )}
    </>
  );
}

function ApprovalDialog({
  address,
  view,
  onClose,
}: {
  address: ChartAddress;
  view: PlanView;
  onClose: (summary?: string) => void;
}): ReactNode {
  const [confirmedName, setName] = useState('');
  const { plan, counts, risks, deletesData } = view;
  const name = nameIn(address.key);
  return (
    <Confirm
      address={address}
      title={`Approve plan ${plan.id}?`}
      verb="Approve"
      request={{ action: 'approve', plan: plan.id, confirmedName }}
      isDangerous={deletesData}
      isAllowed={!deletesData || confirmedName === name}
      onClose={onClose}
    >
      <p>
        {address.key} in {address.context} goes to version {plan.chartVersion}, with {counts}. The approval is recorded
        in your name.
      </p>
      {deletesData && (
        <>
          <Notice tone="bad" title="This deletes data for good">
            {risks.flatMap(({ kind, text }) => (kind === 'DataDeleted' ? text : [])).join(' ')}
          </Notice>
          <label>
            <span>
              Type <code>{name}</code> to confirm
            </span>
            <input
              value={confirmedName}
              autoComplete="off"
              autoCapitalize="off"
              spellCheck={false}
              onChange={({ target }) => setName(target.value)}
            />
          </label>
        </>
      )}
    </Confirm>
  );
}
