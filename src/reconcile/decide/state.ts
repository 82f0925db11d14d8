/** The situations that a HelmChart can be in. */
import type { ProgressReport } from '../../api/runner/progress.js';
import type { Attempt, FailedJob } from '../../api/status/memory.js';
import type { Reason } from '../../api/status/state-reasons.js';
import type { ProposedPlan } from '../../api/status/status.js';
import type { Command, Context } from '../../job/command.js';
import type { JobSummary } from '../../job/read/summaries.js';
import type { InvalidInput } from '../../job/validation/invalid.js';
import { validate } from '../../job/validation/validate.js';
import type { Goal } from './goal.js';
import type { Retry } from './retry.js';
import type { Claim } from './step.js';

const MAX_OTHERS = 4;

export interface AwaitingApproval {
  kind: 'AwaitingApproval';
  plan: ProposedPlan;
}

export type Deferred = { kind: 'Held'; because: string } | { kind: 'AwaitingWindow'; opensAt: number };

/** A chart that has no Job under way and starts none now. */
export type AtRest = {
  /** When to look again: the state may end by itself then, or a check is due. */
  until?: number;
  /** What the chart is in line for. */
  claim?: Claim;
  /** What the user should know besides. */
  remark?: string;
} & (
  | { kind: 'Deployed' }
  | { kind: 'Ignored'; because: string; isDeployed: boolean }
  | AwaitingApproval
  | Deferred
  | { kind: 'RolledBack'; to: string }
  /** Something that the chart needs is not there yet, or not gone yet. */
  | { kind: 'Unmet'; reason: Reason; message: string }
  /** No Job can help: the user has to change something. */
  | { kind: 'Stalled'; reason: Reason; message: string }
  | { kind: 'Failed'; job: FailedJob; retry: Retry }
  /** Something is due, but would not be safe yet. */
  | { kind: 'Waiting'; message: string }
  /** Something is due, but it is another chart's turn. */
  | { kind: 'Queued'; message: string }
);

/** A check or a slow retry runs `beside` another state, which status goes on showing. */
export type AtWork = { attempt: Attempt; beside?: AtRest } & (
  | { kind: 'Due'; command: Command; isRetry: boolean }
  /** It `isOvertaken` once something else is to be done. That may come about by itself at `until`. */
  | { kind: 'Running'; hasStarted: boolean; report?: ProgressReport; isOvertaken?: boolean; until?: number }
  | { kind: 'Blocked'; job: JobSummary; cause: string }
  /** A blocked Job that is no longer what we would create, or that is in another chart's way. */
  | { kind: 'Superseded'; job: JobSummary; cause: string }
  /** A blocked Job that is one too many. */
  | { kind: 'Withdrawn'; job: JobSummary; cause: string }
);

/** The HelmChart is being deleted and nothing holds it. `leftBecause` says why its release stays. */
export interface Finished {
  kind: 'Finished';
  leftBecause?: string;
}

export type State = AtRest | AtWork | Finished;

/** What a chart calls for, before any thought of Jobs under way, retries and slots. */
export type Intent = AtRest | Finished | { kind: 'Run'; goal: Goal };

export function stalled(reason: Reason, message: string): AtRest {
  return { kind: 'Stalled', reason, message };
}

/** With `inputs`, it also names whatever else is wrong with them, so that one edit can put all of it right. */
export function invalid({ reason, message: first }: InvalidInput, inputs?: Context): AtRest {
  const others = (inputs ? validate(inputs) : []).filter(
    (each) => each.reason !== 'DottedKey' && each.message !== first,
  );
  const more = others.length > MAX_OTHERS ? [`There are ${others.length - MAX_OTHERS} more`] : [];
  const message = [first, ...others.slice(0, MAX_OTHERS).map((each) => each.message), ...more].join('. ');
  return { kind: reason === 'ReferenceMissing' ? 'Unmet' : 'Stalled', reason, message };
}
