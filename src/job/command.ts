/** What the container of an attempt's Job is given. */
import { asksForLatest, type HelmChart } from '../api/chart.js';
import { ANNOTATION, LABEL } from '../api/names.js';
import {
  DIGEST_VARIABLE,
  type RunnerRequest,
  type SourceIdentity,
  type UninstallRequest,
  type UpgradeRequest,
} from '../api/runner/request.js';
import type { Spec } from '../api/spec/spec.js';
import type { Attempt } from '../api/status/memory.js';
import type { Release } from '../api/status/record.js';
import { containerArguments } from './arguments.js';
import { combine, secretVariables, type ContainerInputs } from './container-inputs.js';
import {
  approvalOf,
  checkForceReplace,
  checkTimeout,
  deletionPolicyOf,
  imageFor,
  timeoutOf,
  type Defaults,
} from './defaults.js';
import { digestFields } from './digest.js';
import { bothDigestsOf, sourceFields } from './inputs.js';
import { chartLabel, jobLabel } from './names.js';
import { hasSecretValues, type Related } from './related.js';
import { fieldsRefusedByHelm, runnerOptions } from './runner-fields.js';
import { fetchOf, followsSource, pinOf } from './source/fetch.js';
import { proxyInputs } from './source/proxy.js';
import { mayMove, parseSource, rangeOf, type Source } from './source/source.js';
import { Field } from './validation/field.js';
import { InvalidInput, orInvalid, type Warning } from './validation/invalid.js';
import { breachesOfLimits } from './validation/limits.js';
import { patchInputs } from './validation/patches.js';
import { soakOf } from './validation/rollout.js';
import { deliver, valuesFileChecks } from './values/delivery.js';
import { assignmentsOf } from './values/set.js';
import { valuesOf } from './values/values.js';

export interface Command<Request = RunnerRequest> extends ContainerInputs {
  image: string;
  /** As the kubelet reads them: see `literal`. */
  args: string[];
  request: Request;
  warnings: Warning[];
}

export interface Context {
  chart: HelmChart;
  related: Related;
  defaults: Defaults;
}

/** What every action has. */
type Base = Omit<Command<Omit<UninstallRequest, 'action'>>, 'args'>;

/** Throws InvalidInput for an Apply that cannot work. Only the admin's limits can stop an Uninstall. */
export function commandFor(context: Context, attempt: Attempt, known: Release | undefined): Command {
  const { chart, related, defaults } = context;
  const { action } = attempt;
  if (action !== 'Uninstall' && action !== 'Rollback') return upgradeCommand(context, { ...attempt, action }, known);

  // These deploy none of the spec's inputs, so their revision must not bear a digest.
  const base = baseCommand(context, { ...attempt, digest: undefined }, known);
  const common = { ...base.request, hideValues: hasSecretValues(chart.spec, related) || undefined };
  // A source that is invalid has no range, and must not stop a rollback.
  const source = (): SourceIdentity => {
    const parsed = orInvalid(() => parseSource(chart.spec, defaults.stableRepoUrl));
    return identityOf(chart.spec, parsed instanceof InvalidInput ? undefined : parsed);
  };
  const request: RunnerRequest =
    action === 'Uninstall'
      ? { action, ...common, purges: deletionPolicyOf(chart.spec, defaults) === 'Purge' }
      : { action, ...common, revision: revisionOf(attempt), source: source() };
  return { ...base, request, args: containerArguments(request) };
}

export function upgradeCommand(
  context: Context,
  attempt: Attempt & Pick<UpgradeRequest, 'action'>,
  known: Release | undefined,
): Command<UpgradeRequest> {
  const { chart, related, defaults } = context;
  const { spec, metadata } = chart;
  const { action, approved, trigger } = attempt;
  const base = baseCommand(context, attempt, known);
  const source = parseSource(spec, defaults.stableRepoUrl);
  const fetch = fetchOf(source, spec, related, pinOf(source, attempt, known));
  for (const check of valuesFileChecks(spec)) check();
  const delivery = deliver(valuesOf(spec, related), spec, related);
  checkTimeout(spec);
  checkForceReplace(spec);
  const set = assignmentsOf(spec);
  const patches = patchInputs(spec);
  const secretDigest = secretDigestOf(context, attempt);
  const request: UpgradeRequest = {
    action,
    ...base.request,
    labels: releaseLabels(chart, secretDigest ? { ...attempt, digest: undefined } : attempt),
    hasSecretDigest: !!secretDigest || undefined,
    asksForLatest: asksForLatest(chart) || undefined,
    location: fetch.location,
    source: identityOf(spec, source),
    soakSeconds: action === 'Check' ? undefined : soakOf(spec),
    followsSource: followsSource(attempt, known),
    createsNamespace: attempt.release.namespace !== metadata.namespace && spec.createNamespace !== false,
    values: delivery.values,
    set,
    ageKeysFile: delivery.ageKeysFile,
    patchesFile: patches.path,
    approval: approvalOf(spec, defaults),
    approved: approved && { chartDigest: approved.chartDigest, riskDigests: approved.riskDigests },
    triesFirst: trigger.repeats && true,
    sourceMayMove: action === 'Check' ? trigger.cause === 'Interval' && mayMove(source) : undefined,
    pending: trigger.pending,
  };
  return {
    ...combine(
      base,
      fetch,
      delivery,
      patches,
      secretDigest ? secretVariables({ [DIGEST_VARIABLE]: secretDigest }) : {},
    ),
    image: base.image,
    request,
    args: containerArguments(request, fieldsRefusedByHelm(spec, action, defaults).length > 0),
    warnings: delivery.warnings,
  };
}

function baseCommand({ chart, defaults }: Context, attempt: Attempt, known: Release | undefined): Base {
  const [breach] = breachesOfLimits(chart, defaults);
  if (breach) throw breach;
  const { name, namespace } = chart.metadata;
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
      chart: { name, namespace },
      release: attempt.release,
      labels: releaseLabels(chart, attempt),
      hasDeployed: !!known?.digest,
      timeoutSeconds: timeoutOf(chart, defaults),
      options: runnerOptions(chart.spec, attempt),
      defaultDeletionPolicy: defaults.defaultDeletionPolicy,
    },
    warnings: [],
  };
}

/** The digest for Helm's record, unless that is the attempt's own, which anyone may see. */
function secretDigestOf({ chart, related }: Context, { run }: Attempt): string | undefined {
  const digests = hasSecretValues(chart.spec, related) && bothDigestsOf(chart, related, run);
  return digests && digests.salted.digest !== digests.unsalted.digest ? digests.unsalted.digest : undefined;
}

function identityOf(spec: Spec, source: Source | undefined): SourceIdentity {
  return { digest: digestFields(sourceFields(spec)), range: source && rangeOf(source), isGit: spec.git && true };
}

function revisionOf({ rollback = '' }: Attempt): number {
  const revision = /^([1-9]\d{0,8})(@|$)/.exec(rollback)?.[1];
  if (!revision)
    throw new InvalidInput(
      'InvalidSpec',
      new Field(['metadata', 'annotations', ANNOTATION.rollback], { name: `the annotation ${ANNOTATION.rollback}` }),
      'must be a revision, such as "3", or "3@again" to ask once more',
    );
  return Number(revision);
}

function releaseLabels({ metadata }: HelmChart, attempt: Attempt): Record<string, string> {
  return {
    [LABEL.chart]: chartLabel(metadata.name),
    [LABEL.chartNamespace]: metadata.namespace,
    [LABEL.chartUid]: metadata.uid,
    [LABEL.job]: jobLabel(attempt),
    ...(attempt.digest && { [LABEL.digest]: attempt.digest }),
    ...(attempt.run && { [LABEL.run]: attempt.run }),
  };
}
