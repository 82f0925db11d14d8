/** What a Job's container does to a release: the runner and Helm, reduced to their effects. */
import { owns } from '../../src/api/chart.js';
import { keyOf } from '../../src/api/key.js';
import { LABEL } from '../../src/api/names.js';
import type { FailureReason } from '../../src/api/reasons.js';
import { REQUEST_VARIABLE, type RunnerReport, type RunnerRequest } from '../../src/api/runner.js';
import { summarizePod } from '../../src/job/read/summaries.js';
import { all, fetchChart, inputsOf, note } from './world.js';
import type { HelmRun, Pod, Release, Revision, World } from './world.js';

export const ENDINGS = ['Succeeds', 'WorkloadNotReady', 'SourceUnavailable', 'ImmutableField', 'Killed'] as const;
export type Ending = (typeof ENDINGS)[number];

type Action = (world: World, run: HelmRun, ending: Ending, held: Release | undefined) => Omit<RunnerReport, 'runner'>;

export function startHelm(world: World, pod: Pod, valuesContent: string, secret: string): void {
  const { env: variables = [], args = [] } = pod.spec?.containers[0] ?? {};
  const env = (name: string) => variables.find((entry) => entry.name === name)?.value ?? '';
  const request = JSON.parse(env(REQUEST_VARIABLE)) as RunnerRequest;
  const version = env('VERSION');
  const inputs = inputsOf({ version, valuesContent }, secret);
  const run = { pod, request, attempt: summarizePod(pod).attempt!, args, version, inputs };
  note(world, `Helm starts in ${pod.metadata.name}: ${request.action} ${request.release.name} ${inputs}`);
  world.helms.push(run);
  world.happenings.push({ kind: 'HelmStarted', run });
}

/** Returns how the container terminated. */
export function endHelm(world: World, run: HelmRun, ending: Ending): { exitCode: number; message?: string } {
  world.helms = world.helms.filter((other) => other !== run);
  const key = keyOf(run.request.release);
  const held = world.releases.get(key);
  const action = ACTIONS[run.request.action as keyof typeof ACTIONS];
  const report: RunnerReport = { runner: 1, reviews: true, ...action(world, run, ending, held) };
  note(world, `Helm ends in ${run.pod.metadata.name}: ${report.error ? (report.error.reason ?? ending) : ending}`);
  const madeRevision = (world.releases.get(key)?.revisions.length ?? 0) > (held?.revisions.length ?? 0);
  world.happenings.push({ kind: 'HelmEnded', run, report, madeRevision });
  if (ending === 'Killed') return { exitCode: 137 };
  return { exitCode: report.error ? 1 : 0, message: JSON.stringify(report) };
}

const apply: Action = (world, { request, version, inputs }, ending, held) => {
  if (hasOtherOwner(world, request, held)) return { owned: false, ...failure('ReleaseConflict') };
  const key = keyOf(request.release);
  const current = currentOf(request, held);
  if (held && current && ending === 'Succeeds') {
    world.releases.set(key, { ...held, owner: request.chart });
    return describe(world, request);
  }
  const archive = fetchChart(world, version);
  if (!current && request.chartDigest && request.chartDigest !== archive.chartDigest) {
    world.reached.add('an approved chart has changed');
    return { owned: held?.owner === request.chart, ...failure('PlanOutdated') };
  }
  if (ending === 'Succeeds') {
    addRevision(world, request, { ...archive, inputs, labels: request.labels });
    return describe(world, request);
  }
  const isRefusedInDryRun = ending === 'ImmutableField' && request.triesFirst;
  if (ending !== 'SourceUnavailable' && !isRefusedInDryRun) addRevision(world, request, undefined);
  const tried = ending === 'SourceUnavailable' ? undefined : archive;
  return { owned: world.releases.get(key)?.owner === request.chart, tried, ...failure(ending) };
};

const plan: Action = (world, { request, version }, ending, held) => {
  if (hasOtherOwner(world, request, held)) return { owned: false, ...failure('ReleaseConflict') };
  if (ending !== 'Succeeds') return failure('SourceUnavailable');
  if (held?.owner === request.chart && currentOf(request, held)) return describe(world, request);
  return planFor(world, version, held);
};

/** The only risk is a step from version 1 to another. */
function planFor(world: World, version: string, held: Release | undefined): Pick<RunnerReport, 'plan'> {
  const [from, to] = [held?.revisions.findLast(Boolean), fetchChart(world, version)];
  const risks = isRisky(from, to) ? [{ kind: 'MajorVersion', object: 'Chart', message: 'moves' }] : undefined;
  const counts = { add: 0, change: 1, remove: 0, changes: [], replaces: held?.revisions.length };
  return { plan: { ...counts, ...to, risks, riskDigests: risks ? 'major' : 'none' } };
}

export function isRisky(from: { chartVersion: string } | undefined, to: { chartVersion: string }): boolean {
  return from?.chartVersion === '1.0.0' && to.chartVersion !== '1.0.0';
}

const applyUnlessRisky: Action = (world, run, ending, held) => {
  const { plan } = planFor(world, run.version, held);
  const isRefused = hasOtherOwner(world, run.request, held) || currentOf(run.request, held);
  if (isRefused || !plan?.risks || run.request.mayRisk !== 'none') return apply(world, run, ending, held);
  world.reached.add('an upgrade stops for a risk');
  return ending === 'Succeeds' ? { plan } : failure('SourceUnavailable');
};

const check: Action = (world, { request, version }, ending, held) => {
  const deployed = held?.owner === request.chart ? held.revisions.findLast(Boolean) : undefined;
  if (!deployed || ending !== 'Succeeds') {
    world.reached.add('a check fails');
    return failure(deployed ? 'SourceUnavailable' : 'ReleaseConflict');
  }
  const hasMoved = request.sourceMayMove && fetchChart(world, version).chartDigest !== deployed.chartDigest;
  world.reached.add(`a check finds ${hasMoved ? 'another chart' : 'nothing'}`);
  return { ...describe(world, request), outdated: hasMoved ? 'Chart' : undefined };
};

const checkBeside: Action = (world, { request, version }, ending, held) => {
  world.reached.add('a check runs beside a plan, a failure or a rollback');
  if (ending !== 'Succeeds') return failure('SourceUnavailable');
  const { chartVersion, chartDigest } = request.pending ?? {};
  const offered = fetchChart(world, version);
  const hasMoved =
    chartVersion &&
    (chartVersion !== offered.chartVersion || (chartDigest ?? offered.chartDigest) !== offered.chartDigest);
  return { ...(held?.owner === request.chart && describe(world, request)), outdated: hasMoved ? 'Chart' : undefined };
};

const rollback: Action = (world, { request, args }, ending, held) => {
  // A rollback to a revision that failed would work, but the model does not keep what that was made from.
  const target = held?.revisions[Number(args[2]) - 1];
  if (!target) return failure('RevisionNotFound');
  if (held?.owner !== request.chart) return failure('ReleaseConflict');
  addRevision(world, request, ending === 'Succeeds' ? { ...target, labels: undefined } : undefined);
  return { ...describe(world, request), ...(ending !== 'Succeeds' && failure('WorkloadNotReady')) };
};

const uninstall: Action = (world, { request }, ending, held) => {
  const key = keyOf(request.release);
  if (held?.owner !== request.chart) return { owned: false };
  if (ending !== 'Succeeds') {
    world.releases.set(key, { ...held, revisions: held.revisions.with(-1, undefined) });
    return { owned: false, ...failure('HookFailed') };
  }
  world.releases.delete(key);
  world.reached.add('a release is uninstalled');
  return { owned: false };
};

const ACTIONS = {
  Apply: apply,
  'Apply+risks': applyUnlessRisky,
  Plan: plan,
  Check: check,
  'Check+pending': checkBeside,
  Rollback: rollback,
  Uninstall: uninstall,
};

function failure(reason: FailureReason | 'Killed'): Pick<RunnerReport, 'error'> {
  const mayHeal = reason === 'ImmutableField';
  return { error: { reason: reason === 'Killed' ? undefined : reason, message: 'it failed', mayHeal } };
}

function hasOtherOwner(world: World, request: RunnerRequest, held: Release | undefined): boolean {
  const owner = all(world, 'charts').find((chart) => owns(chart, request.release));
  return !!held && held.owner !== request.chart && !!owner && keyOf(owner.metadata) !== request.chart;
}

/** The newest revision, if its labels say that it was made from these inputs. */
function currentOf({ labels, force }: RunnerRequest, held: Release | undefined): Revision | undefined {
  const latest = held?.revisions.at(-1);
  const matches = (name: string): boolean => !(name in labels) || latest?.labels?.[name] === labels[name];
  return !force && matches(LABEL.digest) && matches(LABEL.run) ? latest : undefined;
}

function addRevision(world: World, { release, chart }: RunnerRequest, revision: Revision | undefined): void {
  const held = world.releases.get(keyOf(release));
  world.releases.set(keyOf(release), {
    // A failed attempt to adopt a release does not change whose it is.
    owner: !revision && held?.wasDeployed ? held.owner : chart,
    wasDeployed: !!revision || !!held?.wasDeployed,
    revisions: [...(held?.revisions ?? []), revision],
  });
}

function describe(world: World, { release }: RunnerRequest): Pick<RunnerReport, 'owned' | 'deployed'> {
  const { revisions = [] } = world.releases.get(keyOf(release)) ?? {};
  const index = revisions.findLastIndex(Boolean);
  const deployed = revisions[index];
  return { owned: true, deployed: deployed && { revision: index + 1, chartVersion: deployed.chartVersion } };
}
