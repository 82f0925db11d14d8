/** What the page is told. It is made by the code behind the commands, and has nothing of a spec's values. */
import type { Presentation, RevisionDiff, RevisionSummary } from '../../../job-image/src/index.js';
import { conditionIn, dependenciesOf, holdOn, type HelmChart } from '../../api/chart.js';
import { keyOf } from '../../api/key.js';
import { counts, describeRisk } from '../../api/status/changes.js';
import type { Condition, ProposedPlan, Status } from '../../api/status/status.js';
import { remedyFor } from '../../reconcile/decide/status/messages.js';
import { changesOf, wordsFor, type Change } from '../charts/history.js';
import { latestJobOf } from '../charts/job-log.js';
import { pendingPlan, phaseOf, type ChartPhase } from '../charts/phase.js';
import type { Outdated } from '../outdated/versions.js';
import { sourceOf } from '../output/status.js';

export type { RevisionDiff, RevisionSummary };

export interface ContextState {
  context: string;
  /** Empty for all. */
  namespace: string;
  /** Whether that is because the user may not list HelmCharts everywhere. */
  isNarrowed?: boolean;
  /** Whether the charts have been listed. With an `error`, they are as they were last seen. */
  isSynced: boolean;
  error?: string;
}

export interface ChartRow extends ChartPhase {
  key: string;
  context: string;
  resourceVersion: string;
  source: string;
  labels?: Record<string, string>;
  chartVersion?: string;
  appVersion?: string;
  revision?: number;
  /** When Ready last changed. */
  since: string;
  healthy?: Pick<Condition, 'status' | 'message'>;
  /** What has drifted, if anything has. */
  drift?: string;
  hold?: string;
  plan?: { id: string; chartVersion: string; counts: string; risks: number; deletesData: boolean };
  dependsOn: string[];
}

/** One line of the stream that keeps the page current. The first of a connection has every chart of the context. */
export interface FeedUpdate {
  state: ContextState;
  rows: ChartRow[];
  removed: string[];
}

export interface ChartDetails extends ChartRow, Pick<Status, 'release' | 'check' | 'nextRetryAt' | 'nextWindowAt'> {
  conditions: Condition[];
  job?: { name: string; isRunning: boolean };
  history: ActivityEntry[];
  mayPatch: boolean;
  /** What to do about the reason. The message has it too, unless it knows something better. */
  remedy?: string;
}

export type ObjectDiff = Presentation['diffs'][number];

export interface PlanView {
  plan: ProposedPlan;
  fromVersion?: string;
  counts: string;
  risks: { kind: string; text: string }[];
  deletesData: boolean;
  diffs: Pick<ObjectDiff, 'object' | 'text'>[];
  /** What the Job said after the diffs. */
  remarks: string[];
  /** Why the objects are listed without their diffs. */
  withoutDiff?: string;
}

export type VersionsView = Outdated & { costs?: { version: string; cost: string }[] };

export type ActivityEntry = { key: string; context: string; at: string } & (
  | { kind: 'Change'; change: Change; words: ReturnType<typeof wordsFor> }
  | { kind: 'Incident'; title: string; message: string }
);

export function rowOf(chart: HelmChart, context: string): ChartRow {
  const { metadata, status } = chart;
  const { chartVersion, appVersion, revision } = status?.release ?? {};
  const [plan, health, drifted] = [pendingPlan(chart), conditionIn(status, 'Healthy'), conditionIn(status, 'Drifted')];
  return {
    key: keyOf(metadata),
    context,
    resourceVersion: metadata.resourceVersion,
    ...phaseOf(chart),
    source: sourceOf(chart),
    labels: metadata.labels,
    chartVersion,
    appVersion,
    revision,
    since: conditionIn(status, 'Ready')?.lastTransitionTime ?? metadata.creationTimestamp,
    healthy: health && { status: health.status, message: health.message },
    drift: drifted?.status === 'True' ? drifted.message : undefined,
    hold: holdOn(chart),
    plan: plan && {
      id: plan.id,
      chartVersion: plan.chartVersion,
      counts: counts(plan),
      risks: plan.risk ?? 0,
      deletesData: deletesData(plan),
    },
    dependsOn: dependenciesOf(chart),
  };
}

export function detailsOf(chart: HelmChart, context: string, mayPatch: boolean): ChartDetails {
  const { release, check, nextRetryAt, nextWindowAt, conditions = [] } = chart.status ?? {};
  const more = { release, check, nextRetryAt, nextWindowAt, conditions, mayPatch };
  const row = rowOf(chart, context);
  return {
    ...row,
    ...more,
    remedy: remedyFor(row.reason),
    job: latestJobOf(chart),
    history: changeEntries([chart], context),
  };
}

export function planView(chart: HelmChart, plan: ProposedPlan): Omit<PlanView, 'diffs' | 'remarks'> {
  const risks = (plan.risks ?? []).map((risk) => ({ kind: risk.kind, text: describeRisk(risk) }));
  return {
    plan,
    fromVersion: chart.status?.release?.chartVersion,
    counts: counts(plan),
    risks,
    deletesData: deletesData(plan),
  };
}

export function deletesData({ changes, risks = [] }: ProposedPlan): boolean {
  return changes.some(({ destructive }) => destructive) || risks.some(({ kind }) => kind === 'DataDeleted');
}

/** The history, and the incidents that are not over. Those that were a Job's failure are in the history too. */
export function activityOf(charts: HelmChart[], context: string, since: number): ActivityEntry[] {
  const incidents = charts.flatMap(({ metadata, status }) =>
    [
      { title: 'Became unhealthy', condition: conditionIn(status, 'Healthy'), holds: 'False' },
      { title: 'Drifted', condition: conditionIn(status, 'Drifted'), holds: 'True' },
      { title: 'Stalled', condition: conditionIn(status, 'Stalled'), holds: 'True' },
    ].flatMap(({ title, condition, holds }): ActivityEntry[] => {
      if (condition?.status !== holds || Date.parse(condition.lastTransitionTime) < since) return [];
      return [
        {
          kind: 'Incident',
          key: keyOf(metadata),
          context,
          at: condition.lastTransitionTime,
          title,
          message: condition.message,
        },
      ];
    }),
  );
  return [...changeEntries(charts, context, since), ...incidents];
}

function changeEntries(charts: HelmChart[], context: string, since?: number): ActivityEntry[] {
  return changesOf(charts, since).map((change) => ({
    kind: 'Change',
    key: keyOf(change),
    context,
    at: change.finishedAt,
    change,
    words: wordsFor(change),
  }));
}
