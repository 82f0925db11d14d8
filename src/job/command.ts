/** The Helm command line of an attempt. It uses only flags that Helm 3.17 and Helm 4 both have. */
import { keyOf, type HelmChart } from '../api/chart.js';
import { parseTimeout, TIMEOUT_RULE } from '../api/duration.js';
import { LABEL } from '../api/names.js';
import type { RunnerOptions, RunnerRequest } from '../api/runner.js';
import type { DeletionPolicy, Spec } from '../api/spec.js';
import type { Attempt, Release } from '../api/status.js';
import { checkSize, InvalidInput, type Warning } from './invalid.js';
import { chartLabel } from './names.js';
import { setFlags } from './set.js';
import { isFloating, resolveSource, writtenSource, type Source } from './source.js';
import { checkValues } from './values-check.js';

export const FILES_PATH = '/config';
/** A ConfigMap holds 1 MiB. */
const MAX_FILES_BYTES = 1_000_000;
const DEFAULT_MAX_HISTORY = 10;

/** The controller's settings that stand in for what a HelmChart leaves out. */
export interface Defaults {
  jobImage: string;
  jobServiceAccount: string;
  helmTimeout: number;
  stableRepoUrl: string;
  defaultDeletionPolicy: DeletionPolicy;
}

export interface Command {
  image: string;
  args: string[];
  request: RunnerRequest;
  source?: Source;
  /** What the args expect to find in `FILES_PATH`, by name. */
  files: Record<string, string>;
  warnings: Warning[];
}

/** Throws InvalidInput for an Apply that cannot work. Nothing in the spec can stop an Uninstall. */
export function commandFor(
  chart: HelmChart,
  attempt: Attempt,
  known: Release | undefined,
  defaults: Defaults,
): Command {
  const request: RunnerRequest = {
    action: attempt.action,
    chart: keyOf(chart.metadata),
    release: attempt.release,
    labels: releaseLabels(chart, attempt),
    timeoutSeconds: timeoutOf(chart, defaults),
    chartArgs: [],
    options: runnerOptions(chart.spec),
  };
  const common = [
    `--namespace=${attempt.release.namespace}`,
    `--timeout=${request.timeoutSeconds}s`,
    ...(chart.spec.wait === false ? [] : ['--wait']),
  ];
  const image = imageFor(chart, attempt.action, known, defaults);
  if (attempt.action === 'Uninstall') {
    const args = ['uninstall', attempt.release.name, ...common, '--ignore-not-found'];
    return { image, request, args, files: {}, warnings: [] };
  }

  const source = pinned(resolveSource(writtenSource(chart.spec), defaults.stableRepoUrl), attempt, known);
  const { files, warnings } = valuesFiles(chart);
  const chartArgs = [
    source.chart,
    ...(source.repo ? [`--repo=${source.repo}`] : []),
    ...(source.version ? [`--version=${source.version}`] : []),
  ];
  const args = [
    ...['upgrade', '--install', attempt.release.name, ...chartArgs],
    ...common,
    ...upgradeFlags(chart, request),
    ...Object.keys(files).map((name) => `--values=${FILES_PATH}/${name}`),
    ...setFlags(chart.spec),
  ];
  return { image, request: { ...request, chartArgs }, args, source, files, warnings };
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
  };
  return Object.entries(needs).flatMap(([field, isNeeded]) => (isNeeded ? [`spec.${field}`] : []));
}

function runnerOptions(spec: Spec): RunnerOptions {
  const { failurePolicy, waitStrategy, serverSide, forceConflicts, takeOwnership, overrideManagers } = spec;
  return { failurePolicy, waitStrategy, serverSide, forceConflicts, takeOwnership, overrideManagers };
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

/** An edit of a value must not bring a newer chart with it. */
function pinned(source: Source, attempt: Attempt, known: Release | undefined): Source {
  const resolved = known?.sourceDigest === attempt.sourceDigest ? known?.chartVersion : undefined;
  return resolved && isFloating(source) ? { ...source, version: resolved } : source;
}

function valuesFiles({ spec }: HelmChart): Pick<Command, 'files' | 'warnings'> {
  if (!spec.valuesContent) return { files: {}, warnings: [] };
  checkSize('spec.valuesContent', Buffer.byteLength(spec.valuesContent), MAX_FILES_BYTES);
  return {
    files: { 'values.yaml': spec.valuesContent },
    warnings: checkValues('spec.valuesContent', spec.valuesContent),
  };
}
