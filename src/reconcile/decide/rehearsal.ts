/** What the controller would make of a HelmChart if nothing else were in its way. The plugin asks this of manifests. */
import type { UpgradeRequest } from '../../api/runner/request.js';
import { latestIn } from '../../api/status/record.js';
import { upgradeCommand, type Command } from '../../job/command.js';
import { jobName } from '../../job/names.js';
import { InvalidInput, orInvalid } from '../../job/validation/invalid.js';
import { releaseFor } from './intent/cause.js';
import { intentOf } from './intent/intent.js';
import { asMeant } from './meaning.js';
import type { Observed, Turn } from './observed.js';
import { invalid, type Intent } from './state.js';
import { iso, recordIn } from './status/recording.js';

export type Given = Pick<Observed, 'chart' | 'related' | 'defaults' | 'now'>;

/** `command` is that of a Job which plans the upgrade. */
export type Rehearsal =
  Exclude<Intent, { kind: 'Run' }> | { kind: 'Upgrade'; command: Command<UpgradeRequest> } | { kind: 'Rollback' };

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
  const observed = asMeant({ ...ALONE, ...given, chart: { ...chart, spec: { ...chart.spec, dependsOn: undefined } } });
  const record = { ...recordIn(observed.chart), plan: undefined };
  const intent = intentOf(observed, record);
  if (intent.kind !== 'Run') return intent;
  if (intent.goal.action === 'Rollback') return { kind: 'Rollback' };

  const number = (latestIn(record)?.number ?? 0) + 1;
  const identity = { number, jobName: jobName(observed.chart, number), startedAt: iso(given.now) };
  const attempt = { ...intent.goal, ...identity, action: 'Plan' } as const;
  const command = orInvalid(() => upgradeCommand(observed, attempt, releaseFor(attempt, record)));
  return command instanceof InvalidInput ? invalid(command, observed) : { kind: 'Upgrade', command };
}
