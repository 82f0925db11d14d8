/** The schema of a plan, in status and in the runner's report. */
import * as z from 'zod';

export const fetchedChart = z.object({
  chartVersion: z.string().describe('The version of the chart.'),
  chartDigest: z.string().optional().describe('The digest of its archive, or of its files if it is from Git.'),
  commit: z.string().optional().describe('The Git commit that it is from.'),
});

const id = z.string().describe('What to set the `helm.kubedex.com/approve` annotation to.');

/** How a plan was approved: by its id, perhaps with a name, or in advance by `approve-risks`. */
const consent = z.object({ by: z.string().optional(), isInAdvance: z.boolean().optional() });
export type Consent = z.infer<typeof consent>;

export const plannedChart = z.object({
  id,
  ...fetchedChart.shape,
  /** The digests of the plan's risks, or `none`. Its approval covers no others. */
  riskDigests: z.string().optional(),
  /** Absent for a plan that needed no approval. */
  consent: consent.optional(),
});

export const risk = z.object({
  kind: z
    .string()
    .describe(
      '`DataDeleted`, `ValuesDropped`, `Recreated`, `Refused`, `CrdNarrowed`, `StatefulSetReplaced`, `RightsWidened`, `MajorVersion` or `Downgrade`.',
    ),
  object: z.string().describe('Its kind and name.'),
  message: z.string().describe('What would happen to it.'),
});

export const changesSchema = z.object({
  add: z.int().describe('How many objects would be added.'),
  change: z.int().describe('How many would be changed.'),
  remove: z.int().describe('How many would be removed.'),
  relabel: z.int().optional().describe('How many of the changed objects differ only in their version labels.'),
  keep: z.int().optional().describe('How many objects would leave the release, but stay in the cluster.'),
  refuse: z.int().optional().describe('How many objects the API server refused in a dry run.'),
  skip: z.int().optional().describe('How many objects could not be tried in a dry run.'),
  changes: z
    .array(
      z.object({
        action: z.enum(['Add', 'Change', 'Remove']).describe('What would happen to it.'),
        object: z.string().describe('Its kind and name.'),
        destructive: z
          .boolean()
          .optional()
          .describe('True for the removal of an object that holds data, such as a PersistentVolumeClaim.'),
        holds: z.string().optional().describe('How much would be deleted along with it, as in `214 objects`.'),
        hook: z.boolean().optional().describe('True if the object is one of the hooks that the chart runs.'),
      }),
    )
    .describe("The first of them, removals first. The Job's log has all."),
  kept: z.array(z.string()).optional().describe('The first of the objects that would stay in the cluster.'),
  untried: z.array(z.string()).optional().describe('The first of the objects that could not be tried.'),
  risk: z.int().optional().describe('How many risks the change has.'),
  risks: z.array(risk).optional().describe('The first of them, with at least one of each kind.'),
  restart: z.int().optional().describe('How many workloads would replace their pods. That is no risk by itself.'),
  restarts: z.array(z.string()).optional().describe('The first of them.'),
});

export const plan = z.object({
  id,
  ...fetchedChart.shape,
  jobName: z.string().describe('The Job whose log has the diff.'),
  replaces: z
    .int()
    .optional()
    .describe(
      'The revision that it would replace. Absent for an install, and if the release already matches the spec.',
    ),
  ...changesSchema.shape,
});
