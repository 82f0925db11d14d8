/** The Helm command line of an attempt. It uses only flags that Helm 3.17 and Helm 4 both have. */
import { keyOf, type HelmChart } from '../api/chart.js';
import { parseTimeout, TIMEOUT_RULE } from '../api/duration.js';
import { ANNOTATION, LABEL } from '../api/names.js';
import { DRY_RUN_FLAGS, type RunnerRequest } from '../api/runner.js';
import type { DeletionPolicy, Spec } from '../api/spec.js';
import type { Attempt, Release } from '../api/status.js';
import { digest } from './digest.js';
import { archiveOf, fetchOf } from './fetch.js';
import { InvalidInput, type Warning } from './invalid.js';
import { checkLimits, type Limits } from './limits.js';
import { chartLabel } from './names.js';
import type { PodDefaults } from './pod.js';
import { proxySupplies } from './proxy.js';
import { hasSecretValues, type Related } from './related.js';
import { setFlags } from './set.js';
import { runnerOptions } from './runner-fields.js';
import { isFloating, resolveSource, writtenSource } from './source.js';
import { combine, literal, type Supplies } from './supplies.js';
import { valuesOf } from './values.js';
import { deliver } from './values-delivery.js';

const DEFAULT_MAX_HISTORY = 10;

/** The controller's settings that stand in for what a HelmChart leaves out. */
export interface Defaults extends PodDefaults, Limits {
  jobImage: string;

  helmTimeout: number;
  stableRepoUrl: string;
  minInterval: number;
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
    hasDeployed: !!known?.digest,
    timeoutSeconds: timeoutOf(chart, defaults),
    chartArgCount: 0,
    decrypt: [],
    ...(['Uninstall', 'Rollback'].includes(attempt.action) &&
      hasSecretValues(chart.spec, related) && { hideValues: true }),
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
  if (attempt.action === 'Uninstall' || attempt.action === 'Rollback') {
    const args =
      attempt.action === 'Uninstall'
        ? ['uninstall', attempt.release.name, ...common, '--ignore-not-found']
        : ['rollback', attempt.release.name, revisionOf(attempt), ...common, historyFlag(chart.spec)];
    return { ...combine(names, proxySupplies(defaults.proxy)), image, request, args, warnings: [] };
  }

  const fetch = fetchOf(chart.spec, related, defaults.stableRepoUrl, pinOf(attempt, known));
  const values = deliver(valuesOf(chart.spec, related), chart.spec, related);
  // Even in an image without the runner, a Plan or a Check changes nothing.
  const dryRun = attempt.action === 'Apply' ? [] : DRY_RUN_FLAGS;
  const flags = [...common, ...upgradeFlags(chart, request), ...dryRun, ...values.args, ...setFlags(chart.spec)];
  return {
    ...combine(names, proxySupplies(defaults.proxy), fetch, values),
    image,
    request: {
      ...request,
      chartArgCount: fetch.args.length,
      decrypt: values.decrypt,
      force: known?.outdated && true,
      chartDigest: attempt.approved?.chartDigest,
      sourceMayMove: attempt.action === 'Check' ? sourceMayMove(chart.spec, defaults) : undefined,
    },
    args: ['upgrade', '--install', attempt.release.name, ...fetch.args, ...flags.map(literal)],
    warnings: values.warnings,
  };
}

/** The version to use if the source names none exactly. An edit of a value must not bring a newer chart with it. */
function pinOf({ action, approved, sourceDigest }: Attempt, known: Release | undefined): string | undefined {
  if (approved) return approved.chartVersion;
  const looksForNewer = action === 'Check' || known?.outdated === 'Chart';
  return !looksForNewer && known?.sourceDigest === sourceDigest ? known?.chartVersion : undefined;
}

/** An exact version in a repository's index is taken never to change. A tag or a URL may. */
function sourceMayMove(spec: Spec, { stableRepoUrl }: Defaults): boolean {
  if (archiveOf(spec)) return false;
  const source = resolveSource(writtenSource(spec), stableRepoUrl);
  return source.repo ? isFloating(source) : !source.chart.includes('@sha256:');
}

function revisionOf({ rollback = '' }: Attempt): string {
  const revision = /^([1-9]\d{0,8})(@|$)/.exec(rollback)?.[1];
  if (!revision)
    throw new InvalidInput(
      'InvalidSpec',
      `the annotation ${ANNOTATION.rollback}`,
      'must be a revision, such as "3", or "3@again" to ask once more',
    );
  return revision;
}

function historyFlag({ maxHistory = DEFAULT_MAX_HISTORY }: Spec): string {
  return `--history-max=${maxHistory}`;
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

function upgradeFlags({ metadata, spec }: HelmChart, { release, labels }: RunnerRequest): string[] {
  if (spec.timeout !== undefined && parseTimeout(spec.timeout) === undefined) {
    throw new InvalidInput('InvalidSpec', 'spec.timeout', TIMEOUT_RULE);
  }
  const mayBeMissing = release.namespace !== metadata.namespace;
  return [
    ...(mayBeMissing && spec.createNamespace !== false ? ['--create-namespace'] : []),
    // Without this, an upgrade with no values at all would keep the previous ones.
    '--reset-values',
    historyFlag(spec),
    ...(spec.crdPolicy === 'Skip' ? ['--skip-crds'] : []),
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
    [LABEL.chartUid]: metadata.uid,
    // A Job that was lost hands its name on, so the name alone could stand for two runs.
    [LABEL.job]: `${attempt.jobName}.${digest(attempt.startedAt).slice(0, 6)}`,
    ...(attempt.digest && { [LABEL.digest]: attempt.digest }),
    ...(attempt.run && { [LABEL.run]: attempt.run }),
  };
}
