/** The fields that add steps before and after an upgrade. None of them shapes a release. */
import * as z from 'zod';
import { dnsLabel, dnsName, duration, rules } from '../schema.js';
import { refersTo } from './referents.js';

const dependency = z.object({
  name: dnsName.min(1).describe('Its name.'),
  namespace: dnsLabel.optional().describe("Its namespace. Default: this HelmChart's."),
});

const ignoredDrift = z
  .object({
    kind: z.string().optional().describe('Only objects of this kind.'),
    name: z.string().optional().describe('Only objects of this name.'),
    paths: z
      .array(z.string().regex(/^\//))
      .max(64)
      .optional()
      .describe('JSON Pointers, such as `/spec/replicas`. Default: the whole object.'),
    keepOnUpgrade: z
      .boolean()
      .optional()
      .describe(
        "Also keep the live values of `paths` in an upgrade, which would otherwise set the chart's. Default: false.",
      ),
  })
  .meta(
    rules({
      rule: '!has(self.keepOnUpgrade) || !self.keepOnUpgrade || (has(self.paths) && size(self.paths) > 0)',
      message: 'keepOnUpgrade needs paths',
    }),
  );

const window = z.object({
  start: z.string().max(128).describe('When it opens, as a cron expression of five fields, such as `0 2 * * 1-5`.'),
  duration: duration.describe('How long it stays open: whole seconds or a duration such as `2h`, at most 168h.'),
  timeZone: z.string().max(64).optional().describe('The zone of `start`, such as `Europe/Berlin`. Default: UTC.'),
});

export const approval = z.enum(['Automatic', 'Risky', 'Manual'], 'must be Automatic, Risky or Manual');

export type Approval = z.infer<typeof approval>;

export const workflowFields = {
  dependsOn: z
    // The whole entry is marked, so that Kustomize heeds its namespace as well as its name.
    .array(refersTo(dependency, { kind: 'HelmChart' }))
    .max(64)
    .optional()
    .describe('HelmCharts that must be Ready before this one runs, and that are uninstalled only after it.'),
  approval: approval
    .optional()
    .describe(
      "Which changes are planned, and wait until the `helm.kubedex.com/approve` annotation names the plan's id: " +
        'all (`Manual`), those with a risk (`Risky`), or only those that would lose data or recreate an object ' +
        "(`Automatic`). Default: the controller's `DEFAULT_APPROVAL`.",
    ),
  windows: z
    .array(window)
    .max(16)
    .optional()
    .describe('An upgrade starts only while one of these is open. Default: at any time.'),
  interval: duration
    .optional()
    .describe(
      "How often to look for a newer chart and for drift, at most 24h. A value below the controller's `MIN_INTERVAL` is raised to it. Default: never.",
    ),
  driftPolicy: z
    .enum(['Ignore', 'Detect', 'Correct'])
    .optional()
    .describe('What each check does about objects that differ from the release. Needs `interval`. Default: `Ignore`.'),
  driftIgnore: z.array(ignoredDrift).max(64).optional().describe('What may differ without being drift.'),
  crdPolicy: z
    .enum(['Create', 'Update', 'Skip'])
    .optional()
    .describe(
      "Unset, missing CRDs of the chart's crds/ are created, and an upgrade updates those that only this release has written. `Create` writes only at install, `Update` writes all, and `Skip` none. None is ever deleted.",
    ),
  test: z
    .boolean()
    .optional()
    .describe('Run `helm test` after each install or upgrade. Its failure follows `failurePolicy`. Default: false.'),
};
