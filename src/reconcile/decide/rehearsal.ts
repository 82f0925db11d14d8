/** What the controller would make of a HelmChart if nothing else were in its way. The plugin asks this of manifests. */
import type { HelmChart } from '../../api/chart.js';
import type { ReportedPlan } from '../../api/runner/outcome.js';
import type { UninstallRequest, UpgradeRequest } from '../../api/runner/request.js';
import type { Attempt } from '../../api/status/memory.js';
import { latestIn, type StatusRecord } from '../../api/status/record.js';
import { commandFor, upgradeCommand, type Command } from '../../job/command.js';
import { jobName } from '../../job/names.js';
import { InvalidInput, orInvalid } from '../../job/validation/invalid.js';
import type { Goal } from './goal.js';
import { advanceApprovalOf } from './intent/approval.js';
import { releaseFor } from './intent/cause.js';
import { intentOf } from './intent/intent.js';
import { interpret } from './meaning.js';
import type { Observed, Turn } from './observed.js';
import { invalid, type Intent } from './state.js';
import { iso, recordIn } from './status/recording.js';

export type Given = Pick<Observed, 'chart' | 'related' | 'defaults' | 'now'>;

/** `command` is that of a Job which plans the upgrade. `approvalFor` gives the `approve-risks` for its plan. */
export type Rehearsal =
  | Exclude<Intent, { kind: 'Run' }>
  | { kind: 'Upgrade'; command: Command<UpgradeRequest>; approvalFor: (plan: ReportedPlan) => string }
  | { kind: 'Rollback' };

export type DeletionRehearsal =
  Exclude<Intent, { kind: 'Run' }> | { kind: 'Uninstall'; command: Command<UninstallRequest> };

export const FREE_TURN: Turn = {
  owners: [],
  successors: [],
  releaseIsFree: true,
  releaseIsWanted: false,
  slotIsFree: true,
  shareIsFree: true,
  parkingIsFree: true,
};

const ALONE: Omit<Observed, keyof Given> = {
  jobs: [],
  pods: [],
  configMaps: [],
  secrets: [],
  charts: { get: () => undefined, dependentsOf: () => [] },
  turnFor: () => FREE_TURN,
};

export function rehearse(given: Given): Rehearsal {
  const { chart } = given;
  const observed = interpret({
    ...ALONE,
    ...given,
    chart: { ...chart, spec: { ...chart.spec, dependsOn: undefined } },
  });
  const record = { ...recordIn(observed.chart), plan: undefined };
  const intent = intentOf(observed, record);
  if (intent.kind !== 'Run') return intent;
  if (intent.goal.action === 'Rollback') return { kind: 'Rollback' };

  const attempt = { ...attemptFor(intent.goal, observed, record), action: 'Plan' } as const;
  const command = orInvalid(() => upgradeCommand(observed, attempt, releaseFor(attempt, record)));
  if (command instanceof InvalidInput) return invalid(command, observed);
  return { kind: 'Upgrade', command, approvalFor: (plan) => advanceApprovalOf(observed, plan) };
}

/** `successors` are the HelmCharts that would take the release over. */
export function rehearseDeletion(given: Given, successors: HelmChart[]): DeletionRehearsal {
  const chart = { ...given.chart, metadata: { ...given.chart.metadata, deletionTimestamp: iso(0) } };
  const observed = interpret({ ...ALONE, ...given, chart, turnFor: () => ({ ...FREE_TURN, successors }) });
  const record = recordIn(observed.chart);
  const intent = intentOf(observed, record);
  if (intent.kind !== 'Run') return intent;
  const command = orInvalid(() => commandFor(observed, attemptFor(intent.goal, observed, record), record.release));
  return command instanceof InvalidInput
    ? invalid(command)
    : { kind: 'Uninstall', command: command as Command<UninstallRequest> };
}

function attemptFor(goal: Goal, { chart, now }: Given, record: StatusRecord): Attempt {
  const number = (latestIn(record)?.number ?? 0) + 1;
  return { ...goal, number, jobName: jobName(chart, number), startedAt: iso(now) };
}
