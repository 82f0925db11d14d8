/** The only place that spells out the controller's larger inputs, so that a new field costs one edit. */
import type { HelmChart } from '../../src/api/chart.js';
import { FINALIZER } from '../../src/api/names.js';
import { PROTOCOL } from '../../src/api/runner/request.js';
import type { Spec } from '../../src/api/spec/spec.js';
import type { Attempt } from '../../src/api/status/memory.js';
import type { Release } from '../../src/api/status/record.js';
import { commandFor, type Command } from '../../src/job/command.js';
import type { Defaults } from '../../src/job/defaults.js';
import { digestsOf } from '../../src/job/inputs.js';
import { manifestsFor, type Manifests } from '../../src/job/manifests.js';
import { jobName } from '../../src/job/names.js';
import type { HelmProcess } from '../../src/job/read/summaries.js';
import type { Related } from '../../src/job/related.js';
import type { Observed, Turn } from '../../src/reconcile/decide/observed.js';
import { FREE_TURN } from '../../src/reconcile/decide/rehearsal.js';
import type { Decision } from '../../src/reconcile/decide/step.js';

export const START = Date.parse('2030-01-01T00:00:00Z');
export const REPO = 'https://charts.example.test';
/** For fast-check: quick, and the same on every run. */
export const SEEDED = { seed: 1, numRuns: 200 };

export const defaults: Defaults = {
  jobImage: 'example.test/job:1',
  jobServiceAccount: 'helm-runner',
  helmTimeout: 300,
  stableRepoUrl: 'https://stable.example.test',
  defaultDeletionPolicy: 'Uninstall',
  defaultApproval: 'Automatic',
  notifications: [],
  notificationDelay: 30,
  proxy: {},
  minInterval: 60,
  jobDefaults: {},
  jobUser: 'Fixed',
  bootstrapApiServer: '',
  allowedServiceAccounts: [],
  allowedJobImages: [],
  allowedJobKeys: [],
  privilegedNamespaces: [],
};

export const unrelated: Related = { variables: { values: {} }, objects: [] };

export function aChart(spec: Partial<Spec> = {}, metadata: Partial<HelmChart['metadata']> = {}): HelmChart {
  return {
    metadata: {
      name: 'web',
      namespace: 'apps',
      uid: 'uid-1',
      resourceVersion: '1',
      generation: 1,
      creationTimestamp: new Date(START).toISOString(),
      finalizers: [FINALIZER],
      ...metadata,
    },
    spec: { chart: 'nginx', repo: REPO, ...spec },
  };
}

export function anAttempt(chart: HelmChart, overrides: Partial<Attempt> = {}): Attempt {
  const { metadata, spec } = chart;
  return {
    number: 1,
    jobName: jobName(chart, 1),
    action: 'Apply',
    trigger: { cause: 'Edit' },
    generation: metadata.generation,
    release: { name: spec.releaseName ?? metadata.name, namespace: spec.targetNamespace ?? metadata.namespace },
    startedAt: new Date(START).toISOString(),
    ...digestsOf(chart, unrelated, undefined),
    ...overrides,
  };
}

export function aCommand(chart: HelmChart, attempt: Partial<Attempt> = {}, known?: Release): Command {
  return commandFor({ chart, related: unrelated, defaults }, anAttempt(chart, attempt), known);
}

export function someManifests(chart: HelmChart): Manifests {
  return manifestsFor(chart, anAttempt(chart), aCommand(chart), defaults);
}

/** A message that is an object stands for the runner's outcome. Its kind is `Failed`, `Planned` or `Applied`, unless it says. */
export function anExit(code: number, message: string | object = ''): HelmProcess & { kind: 'Exited' } {
  if (typeof message === 'string') return { kind: 'Exited', code, oomKilled: false, message };
  const { error, plan } = message as { error?: object; plan?: object };
  const kind = code !== 0 || error ? 'Failed' : plan ? 'Planned' : 'Applied';
  const failure = kind === 'Failed' && { error: { reason: 'HelmFailed', message: 'it failed', ...error } };
  return anExit(code, JSON.stringify({ protocol: PROTOCOL, kind, ...message, ...failure }));
}

export function anObserved(chart: HelmChart): Observed {
  return {
    now: START,
    chart,
    defaults,
    jobs: [],
    pods: [],
    configMaps: [],
    secrets: [],
    related: unrelated,
    ...aTurn(),
    charts: { get: () => undefined, dependentsOf: () => [] },
  };
}

export function aTurn(turn: Partial<Turn> = {}): Pick<Observed, 'turnFor'> {
  return {
    turnFor: () => ({ ...FREE_TURN, ...turn }),
  };
}

export const noFreeSlot = aTurn({ slotIsFree: false });

export function slotOf({ claim }: Decision): 'Hold' | 'Wait' | 'None' {
  if (!claim) return 'None';
  return claim.kind === 'Hold' ? 'Hold' : 'Wait';
}
