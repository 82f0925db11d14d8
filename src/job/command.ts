/** The Helm command line of an attempt. It uses only flags that Helm 3.17 and Helm 4 both have. */
import { keyOf, type HelmChart } from '../api/chart.js';
import { parseTimeout, TIMEOUT_RULE } from '../api/duration.js';
import { LABEL } from '../api/names.js';
import type { RunnerOptions, RunnerRequest } from '../api/runner.js';
import type { DeletionPolicy, Spec } from '../api/spec.js';
import type { Attempt, Release } from '../api/status.js';
import { fetchOf } from './fetch.js';
import { InvalidInput, type Warning } from './invalid.js';
import { checkLimits, type Limits } from './limits.js';
import { chartLabel } from './names.js';
import type { PodDefaults } from './pod.js';
import { proxySupplies } from './proxy.js';
import { hasSecretValues, type Related } from './related.js';
import { setFlags } from './set.js';
import { combine, literal, type Supplies } from './supplies.js';
import { valuesOf } from './values.js';
import { deliver } from './values-delivery.js';

const DEFAULT_MAX_HISTORY = 10;

/** The controller's settings that stand in for what a HelmChart leaves out. */
export interface Defaults extends PodDefaults, Limits {
  jobImage: string;

  helmTimeout: number;
  stableRepoUrl: string;
  defaultDeletionPolicy: DeletionPolicy;
  /** The proxy variables of the controller's environment. */
  proxy: Record<string, string>;
}

export interface Command extends Supplies {
  image: string;
  /** As the kubelet reads them: see `literal`. */
  args: string[];
  request: RunnerRequest;
  warnings: Warning[];
}

export interface Context {
  chart: HelmChart;
  related: Related;
  defaults: Defaults;
}

/** Throws InvalidInput for an Apply that cannot work. Only the admin's limits can stop an Uninstall. */
export function commandFor(context: Context, attempt: Attempt, known: Release | undefined): Command {
  const { chart, related, defaults } = context;
  checkLimits(chart, defaults);
  const request: RunnerRequest = {
    action: attempt.action,
    chart: keyOf(chart.metadata),
    release: attempt.release,
    labels: releaseLabels(chart, attempt),
    timeoutSeconds: timeoutOf(chart, defaults),
    chartArgCount: 0,
    decrypt: [],
    ...(attempt.action === 'Uninstall' && hasSecretValues(chart.spec, related) && { hideValues: true }),
    options: runnerOptions(chart.spec),
  };
  const common = [
    `--namespace=${attempt.release.namespace}`,
    `--timeout=${request.timeoutSeconds}s`,
    ...(chart.spec.wait === false ? [] : ['--wait']),
  ];
  const image = imageFor(chart, attempt.action, known, defaults);
  const names = {
    env: {
      NAME: attempt.release.name,
      VALUES_HASH: attempt.digest ?? '',
      VERSION: '',
      REPO: '',
      HELM_DRIVER: chart.spec.driver ?? 'secret',
    },
  };
  if (attempt.action === 'Uninstall') {
    const args = ['uninstall', attempt.release.name, ...common, '--ignore-not-found'];
    return { ...combine(names, proxySupplies(defaults.proxy)), image, request, args, warnings: [] };
  }

  const pin = known?.sourceDigest === attempt.sourceDigest ? known?.chartVersion : undefined;
  const fetch = fetchOf(chart.spec, related, defaults.stableRepoUrl, pin);
  const values = deliver(valuesOf(chart.spec, related), chart.spec, related);
  const flags = [...common, ...upgradeFlags(chart, request), ...values.args, ...setFlags(chart.spec)];
  return {
    ...combine(names, proxySupplies(defaults.proxy), fetch, values),
    image,
    request: { ...request, chartArgCount: fetch.args.length, decrypt: values.decrypt },
    args: ['upgrade', '--install', attempt.release.name, ...fetch.args, ...flags.map(literal)],
    warnings: values.warnings,
  };
}

export function timeoutOf({ spec }: HelmChart, defaults: Defaults): number {
  return parseTimeout(spec.timeout ?? '') ?? defaults.helmTimeout;
}

export function imageFor(
  { spec }: HelmChart,
  action: Attempt['action'],
  known: Release | undefined,
  defaults: Defaults,
): string {
  // If no Job ever succeeded, a release of that name may be someone else's. The runner checks; a plain Helm would not.
  const needsRunner = action === 'Uninstall' && !known?.digest;
  return (!needsRunner && spec.jobImage?.trim()) || defaults.jobImage;
}

/** The fields of this spec that do nothing in an image without the runner. */
export function fieldsNeedingRunner(spec: Spec): string[] {
  const needs = {
    failurePolicy: spec.failurePolicy === 'rollback' || spec.failurePolicy === 'reinstall',
    waitStrategy: spec.waitStrategy === 'legacy',
    serverSide: (spec.serverSide ?? 'auto') !== 'auto',
    forceConflicts: spec.forceConflicts,
    overrideManagers: spec.overrideManagers?.length,
    decryption: spec.decryption,
  };
  return Object.entries(needs).flatMap(([field, isNeeded]) => (isNeeded ? [`spec.${field}`] : []));
}

function runnerOptions(spec: Spec): RunnerOptions {
  const { failurePolicy, waitStrategy, serverSide, forceConflicts } = spec;
  const { takeOwnership, overrideManagers, insecureSkipTLSVerify, helmVersion } = spec;
  return {
    failurePolicy,
    waitStrategy,
    serverSide,
    forceConflicts,
    takeOwnership,
    overrideManagers,
    insecureSkipTLSVerify,
    helmVersion,
  };
}

function upgradeFlags({ metadata, spec }: HelmChart, { release, labels }: RunnerRequest): string[] {
  if (spec.timeout !== undefined && parseTimeout(spec.timeout) === undefined) {
    throw new InvalidInput('InvalidSpec', 'spec.timeout', TIMEOUT_RULE);
  }
  const mayBeMissing = release.namespace !== metadata.namespace;
  return [
    ...(mayBeMissing && spec.createNamespace !== false ? ['--create-namespace'] : []),
    // Without this, an upgrade with no values at all would keep the previous ones.
    '--reset-values',
    `--history-max=${spec.maxHistory ?? DEFAULT_MAX_HISTORY}`,
    ...(spec.takeOwnership ? ['--take-ownership'] : []),
    `--labels=${Object.entries(labels)
      .map((label) => label.join('='))
      .join(',')}`,
  ];
}

function releaseLabels({ metadata }: HelmChart, attempt: Attempt): Record<string, string> {
  return {
    [LABEL.chart]: chartLabel(metadata.name),
    [LABEL.chartNamespace]: metadata.namespace,
    [LABEL.job]: attempt.jobName,
    ...(attempt.digest && { [LABEL.digest]: attempt.digest }),
    ...(attempt.run && { [LABEL.run]: attempt.run }),
  };
}
