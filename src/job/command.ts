/** The Helm command line of an attempt. It uses only flags that Helm 3.17 and Helm 4 both have. */
import { ACTIONS } from '../api/actions.js';
import type { HelmChart } from '../api/chart.js';
import { keyOf } from '../api/key.js';
import { ANNOTATION, LABEL } from '../api/names.js';
import { DRY_RUN_FLAGS, POST_RENDERER_FLAG, type Removals, type RunnerRequest } from '../api/runner.js';
import type { Spec } from '../api/spec/spec.js';
import type { Attempt, Release } from '../api/status.js';
import { combine, literal, switches, type ContainerInputs } from './container-inputs.js';
import { checkTimeout, imageFor, timeoutOf, type Defaults } from './defaults.js';
import { digest, digestFields } from './digest.js';
import { sourceFields } from './inputs.js';
import { InvalidInput, orInvalid, type Warning } from './invalid.js';
import { checkLimits } from './limits.js';
import { chartLabel } from './names.js';
import { patchInputs } from './patches.js';
import { hasSecretValues, type Related } from './related.js';
import { fieldsRefusedByHelm, runnerOptions, safeguardsOf } from './runner-fields.js';
import { fetchOf, followsSource, pinOf } from './source/fetch.js';
import { proxyInputs } from './source/proxy.js';
import { mayMove, parseSource, rangeOf, type Source } from './source/source.js';
import { deliver } from './values/delivery.js';
import { setFlags } from './values/set.js';
import { valuesOf } from './values/values.js';

const DEFAULT_MAX_HISTORY = 10;

export interface Command extends ContainerInputs {
  image: string;
  /** As the kubelet reads them: see `literal`. */
  args: string[];
  request: RunnerRequest;
  warnings: Warning[];
}

interface Context {
  chart: HelmChart;
  related: Related;
  defaults: Defaults;
}

/** Throws InvalidInput for an Apply that cannot work. Only the admin's limits can stop an Uninstall. */
export function commandFor(context: Context, attempt: Attempt, known: Release | undefined): Command {
  const { chart, defaults } = context;
  checkLimits(chart, defaults);
  const base = baseCommand(context, attempt, known);
  const { name } = attempt.release;
  const flags = commonFlags(chart.spec, base.request);
  switch (attempt.action) {
    case 'Uninstall':
      return { ...base, args: ['uninstall', name, ...flags, '--ignore-not-found'] };
    case 'Rollback': {
      // A source that is invalid has no range, and must not stop a rollback.
      const source = orInvalid(() => parseSource(chart.spec, defaults.stableRepoUrl));
      return {
        ...base,
        request: { ...base.request, source: describe(chart.spec, source instanceof InvalidInput ? undefined : source) },
        args: ['rollback', name, revisionOf(attempt), ...flags, ...revisionFlags(chart.spec)],
      };
    }
    case 'Apply':
    case 'Plan':
    case 'Check':
      return upgradeCommand(context, attempt, known, base);
  }
}

/** What every action has. */
function baseCommand(
  { chart, related, defaults }: Context,
  attempt: Attempt,
  known: Release | undefined,
): Omit<Command, 'args'> {
  const env = {
    NAME: attempt.release.name,
    VALUES_HASH: attempt.digest ?? '',
    VERSION: '',
    REPO: '',
    HELM_DRIVER: chart.spec.driver ?? 'secret',
  };
  return {
    ...combine({ env }, proxyInputs(defaults.proxy)),
    image: imageFor(chart, attempt.action, known, defaults),
    request: {
      action: attempt.action,
      chart: keyOf(chart.metadata),
      release: attempt.release,
      labels: releaseLabels(chart, attempt),
      hasDeployed: !!known?.digest,
      timeoutSeconds: timeoutOf(chart, defaults),
      chartArgCount: 0,
      decrypt: [],
      ...(!ACTIONS[attempt.action].rendersChart && hasSecretValues(chart.spec, related) && { hideValues: true }),
      options: runnerOptions(chart.spec, attempt),
    },
    warnings: [],
  };
}

function upgradeCommand(
  { chart, related, defaults }: Context,
  attempt: Attempt,
  known: Release | undefined,
  base: Omit<Command, 'args'>,
): Command {
  const { spec } = chart;
  const source = parseSource(spec, defaults.stableRepoUrl);
  const fetch = fetchOf(source, spec, related, pinOf(source, attempt, known));
  const values = deliver(valuesOf(spec, related), spec, related);
  checkTimeout(spec);
  checkForceReplace(spec);
  const flags = [
    ...commonFlags(spec, base.request),
    ...upgradeFlags(chart, base.request),
    // Even in an image without the runner, a Plan or a Check changes nothing.
    ...(ACTIONS[attempt.action].changesRelease ? [] : DRY_RUN_FLAGS),
    ...(fieldsRefusedByHelm(spec, attempt).length > 0 ? [POST_RENDERER_FLAG] : []),
    ...values.args,
    ...setFlags(spec),
  ];
  return {
    ...combine(base, fetch, values, patchInputs(spec)),
    image: base.image,
    request: {
      ...base.request,
      action: [attempt.action, ...safeguardsOf(spec, attempt)].join('+') as RunnerRequest['action'],
      pending: attempt.follows && { ...attempt.awaits },
      triesFirst: attempt.repeats && true,
      chartArgCount: fetch.args.length,
      decrypt: values.decrypt,
      force: (attempt.unattended && !!known?.outdated) || undefined,
      source: describe(spec, source, followsSource(attempt, known)),
      mayRemove: removalsOf(attempt),
      mayRisk: attempt.mayRisk,
      isApproved: attempt.approved && true,
      chartDigest: attempt.approved?.chartDigest,
      sourceMayMove: attempt.action === 'Check' ? !attempt.intervalFrom && mayMove(source) : undefined,
    },
    args: ['upgrade', '--install', attempt.release.name, ...fetch.args, ...flags.map(literal)],
    warnings: values.warnings,
  };
}

function describe(spec: Spec, source: Source | undefined, follows = false): RunnerRequest['source'] {
  return {
    digest: digestFields(sourceFields(spec)),
    range: source && rangeOf(source),
    follows,
    isGit: spec.git && true,
  };
}

function removalsOf({ approved, unattended }: Attempt): Removals | undefined {
  if (approved) return approved.removals ?? 'none';
  return unattended ? 'none' : undefined;
}

function checkForceReplace({ forceReplace, serverSide, overrideManagers = [] }: Spec): void {
  const rival = (String(serverSide) === 'true' && 'serverSide') || (overrideManagers.length > 0 && 'overrideManagers');
  if (forceReplace && rival)
    throw new InvalidInput('InvalidSpec', 'spec.forceReplace', `rules out server-side apply, which ${rival} asks for`);
}

function commonFlags({ wait, disableHooks }: Spec, { release, timeoutSeconds }: RunnerRequest): string[] {
  return [
    `--namespace=${release.namespace}`,
    `--timeout=${timeoutSeconds}s`,
    ...switches({ '--wait': wait !== false, '--no-hooks': disableHooks }),
  ];
}

function upgradeFlags({ metadata, spec }: HelmChart, { release, labels }: RunnerRequest): string[] {
  const mayBeMissing = release.namespace !== metadata.namespace;
  return [
    ...switches({ '--create-namespace': mayBeMissing && spec.createNamespace !== false }),
    // Without this, an upgrade with no values at all would keep the previous ones.
    '--reset-values',
    ...revisionFlags(spec),
    ...switches({
      '--skip-crds': spec.crdPolicy === 'Skip',
      '--take-ownership': spec.takeOwnership,
      '--skip-schema-validation': spec.skipSchemaValidation,
    }),
    `--labels=${Object.entries(labels)
      .map((label) => label.join('='))
      .join(',')}`,
  ];
}

/** For the commands that make a revision. */
function revisionFlags({ maxHistory = DEFAULT_MAX_HISTORY, wait, waitForJobs }: Spec): string[] {
  return [`--history-max=${maxHistory}`, ...switches({ '--wait-for-jobs': waitForJobs && wait !== false })];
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
