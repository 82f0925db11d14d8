/** Ways to get from one `Observed` to the next, so that a test reaches a situation by telling its story. */
import type { HelmChart } from '../../../../src/api/chart.js';
import { ANNOTATION } from '../../../../src/api/names.js';
import type { Spec } from '../../../../src/api/spec/spec.js';
import { summarizeJob, summarizeOwned, type HelmProcess, type PodSummary } from '../../../../src/job/read/summaries.js';
import { Blocked, type Stage } from '../../../../src/reconcile/blocked-error.js';
import { whenBlocked, type Failed } from '../../../../src/reconcile/decide/blocked.js';
import { decide } from '../../../../src/reconcile/decide/decide.js';
import type { Observed } from '../../../../src/reconcile/decide/observed.js';
import type { Step } from '../../../../src/reconcile/decide/step.js';
import { aChart, anObserved } from '../../builders.js';

export type Change = (observed: Observed) => Observed;

export function after(...changes: Change[]): Observed {
  return changes.reduce((observed, change) => change(observed), anObserved(aChart()));
}

export const seeing =
  (facts: Partial<Observed>): Change =>
  (observed) => ({ ...observed, ...facts });

export const seconds =
  (count: number): Change =>
  (observed) => ({ ...observed, now: observed.now + 1000 * count });

export const metadata =
  (fields: Partial<HelmChart['metadata']>): Change =>
  (observed) => ({ ...observed, chart: { ...observed.chart, metadata: { ...observed.chart.metadata, ...fields } } });

export const edit =
  (spec: Partial<Spec>): Change =>
  ({ chart, ...rest }) =>
    metadata({ generation: chart.metadata.generation + 1 })({
      ...rest,
      chart: { ...chart, spec: { ...chart.spec, ...spec } },
    });

export const annotateRun = (value: string): Change => metadata({ annotations: { [ANNOTATION.run]: value } });

export const deletion: Change = (observed) =>
  metadata({ deletionTimestamp: new Date(observed.now).toISOString() })(edit({})(observed));

export const statusLost: Change = (observed) => ({ ...observed, chart: { ...observed.chart, status: undefined } });

export const jobsGone = seeing({ jobs: [], pods: [] });

/** The newest Job's pod is in this state. */
export const pod =
  (helm: HelmProcess, fields: Partial<PodSummary> = {}): Change =>
  (observed) => {
    const { metadata, chart, attempt } = observed.jobs.at(-1)!;
    const others = observed.pods.filter((other) => other.metadata.name !== metadata.name);
    return { ...observed, pods: [...others, { metadata, chart, attempt, helm, hasRunningSidecar: false, ...fields }] };
  };

/** The controller makes a pass, and all its writes land. */
export const pass: Change = (observed) => decide(observed).steps.reduce(written, observed);

/** A pass fails at this stage, for the third time in a row. */
export function failedAt(stage: Stage, observed: Observed, more: Partial<Failed> = {}): Failed {
  const error = new Blocked(stage, 'a policy denies it');
  const decision = stage === 'Observe' ? undefined : decide(observed);
  return { ...observed, error, decision, claim: decision?.claim, failures: 2, spareJob: () => undefined, ...more };
}

export const fails =
  (stage: Stage): Change =>
  (observed) =>
    whenBlocked(failedAt(stage, observed)).steps.reduce(written, observed);

function written(observed: Observed, step: Step): Observed {
  const { chart, jobs, pods, configMaps } = observed;
  const without = <T extends { metadata: { name?: string } }>(summaries: T[], gone: { metadata?: { name?: string } }) =>
    summaries.filter((summary) => summary.metadata.name !== gone.metadata?.name);
  switch (step.kind) {
    case 'SetFinalizers':
      return metadata({ finalizers: step.finalizers })(observed);
    case 'SetStatus':
      return { ...observed, chart: { ...chart, status: JSON.parse(JSON.stringify(step.status)) } };
    case 'CreateJob':
      return { ...observed, jobs: [...jobs, summarizeJob(step.job)] };
    case 'CancelJob':
    case 'DeleteJob':
      return { ...observed, jobs: without(jobs, step.job), pods: without(pods, step.job) };
    case 'CreateConfigMap':
      return { ...observed, configMaps: [...without(configMaps, step.configMap), summarizeOwned(step.configMap)] };
    case 'DeleteConfigMap':
      return { ...observed, configMaps: without(configMaps, step.configMap) };
    default:
      return observed;
  }
}
