/** How a runner's work has ended. It is the container's termination message, as JSON. */
import * as z from 'zod';
import { outdated } from '../status/memory.js';
import { changesSchema, fetchedChart } from '../status/plan.js';
import { driftSchema, releaseFinding } from '../status/status.js';
import { PROTOCOL } from './request.js';

const deployed = z.object({
  revision: z.int(),
  chartVersion: z.string(),
  appVersion: z.string().optional(),
  commit: z.string().optional(),
  previousRevision: z.int().optional(),
  /** Each as `Kind namespace/name`. */
  workloads: z.array(z.string()).optional(),
});

const plan = changesSchema.extend({
  ...fetchedChart.shape,
  riskDigests: z.string().optional(),
  replaces: z.int().optional(),
  /** The UID of the record of the revision that the plan starts from. */
  baseUid: z.string().optional(),
});

const standing = z.object({
  /** Whether a release with this HelmChart's labels exists. Absent if the runner could not look. */
  owned: z.boolean().optional(),
  /** The deployed revision, if it is this HelmChart's. */
  deployed: deployed.optional(),
  /** Whether the newest revision has failed, so that the objects may be partly its own and partly the deployed one's. */
  partlyApplied: z.boolean().optional(),
});

/** How many objects of the manifest a revision has added, changed and removed. */
const changeCounts = z.object({ add: z.int(), change: z.int(), remove: z.int() });

const findings = z.object({
  release: releaseFinding.optional(),
  outdated: outdated.optional(),
  drift: driftSchema.optional(),
});

const common = standing.extend({
  protocol: z.literal(PROTOCOL),
  /** What the user should hear of, as Warning events. */
  warnings: z.array(z.object({ reason: z.string(), message: z.string() })).optional(),
});

export const outcomeSchema = z.discriminatedUnion('kind', [
  /** An install, an upgrade or a rollback is done. */
  common.extend({ kind: z.literal('Applied'), changed: changeCounts.optional() }),
  /** The release had been made from these inputs, and had passed its tests, before the Job began. */
  common.extend({ kind: z.literal('Unchanged') }),
  /** From a Plan, and from an Apply that a risk has stopped before its first write. */
  common.extend({ kind: z.literal('Planned'), plan }),
  common.extend({ kind: z.literal('Checked'), ...findings.shape }),
  /** A newer change has ended the wait or the soak. The revision is not good, and yet nothing has failed. */
  common.extend({ kind: z.literal('Superseded') }),
  /** The HelmChart has no release any more. */
  common.extend({ kind: z.literal('Uninstalled') }),
  /** A check that fails still has what it found. */
  common.extend({
    kind: z.literal('Failed'),
    /** `mayHeal` has a final reason retried slowly. */
    error: z.object({ reason: z.string(), message: z.string(), mayHeal: z.boolean().optional() }),
    /** Whether a rollback was begun. The controller then tries no more, so that the release does not flap. */
    rolledBack: z.boolean().optional(),
    /** The chart, if it had been fetched. */
    tried: fetchedChart.optional(),
    ...findings.shape,
  }),
]);

export type RunnerOutcome = z.infer<typeof outcomeSchema>;
export type OutcomeOf<Kind extends RunnerOutcome['kind']> = Extract<RunnerOutcome, { kind: Kind }>;
export type DeployedRevision = z.infer<typeof deployed>;
export type ChangeCounts = z.infer<typeof changeCounts>;
export type ReportedPlan = z.infer<typeof plan>;
/** How the release stands when the runner is done. */
export type Standing = z.infer<typeof standing>;
export type Findings = z.infer<typeof findings>;
