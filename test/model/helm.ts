/** What a Job's container does to a release: the runner and Helm, reduced to their effects. */
import { owns } from '../../src/api/chart.js';
import { keyOf } from '../../src/api/key.js';
import { LABEL } from '../../src/api/names.js';
import type { ReportedPlan, RunnerOutcome, Standing } from '../../src/api/runner/outcome.js';
import { PROTOCOL, REQUEST_VARIABLE, type Envelope, type RunnerRequest } from '../../src/api/runner/request.js';
import type { RollbackRequest, UninstallRequest, UpgradeRequest } from '../../src/api/runner/request.js';
import type { FailureReason } from '../../src/api/status/reasons.js';
import { isApproved, isLoss, riskDigestsOf } from '../../src/api/status/risks.js';
import { summarizePod } from '../../src/job/read/summaries.js';
import { successorAmong } from './facts.js';
import { all, fetchChart, hasClaim, inputsOf, note } from './world.js';
import type { HelmRun, Pod, Release, Revision, World } from './world.js';

export const ENDINGS = ['Succeeds', 'WorkloadNotReady', 'SourceUnavailable', 'ImmutableField', 'Killed'] as const;
export type Ending = (typeof ENDINGS)[number] | 'Superseded';

type WithoutProtocol<Outcome> = Outcome extends unknown ? Omit<Outcome, 'protocol'> : never;
type Answer = WithoutProtocol<RunnerOutcome>;
type Action<Request = UpgradeRequest> = (
  world: World,
  run: HelmRun & { request: Request },
  ending: Ending,
  held: Release | undefined,
) => Answer;

/** `digest` is what the Job's Secret has for the release's label. */
export function startHelm(world: World, pod: Pod, valuesContent: string, secret: string, digest?: string): void {
  const { env: variables = [] } = pod.spec?.containers[0] ?? {};
  const env = (name: string) => variables.find((entry) => entry.name === name)?.value ?? '';
  const { request } = JSON.parse(env(REQUEST_VARIABLE)) as Envelope;
  if (digest) request.labels[LABEL.digest] = digest;
  const version = env('VERSION');
  const inputs = inputsOf({ version, valuesContent }, secret);
  const run = { pod, request, attempt: summarizePod(pod).attempt!, version, inputs, phase: 'Working' as const };
  note(world, `Helm starts in ${pod.metadata.name}: ${request.action} ${request.release.name} ${inputs}`);
  world.helms.push(run);
  world.happenings.push({ kind: 'HelmStarted', run });
}

/** Returns how the container terminated. */
export function endHelm(world: World, run: HelmRun, ending: Ending): { exitCode: number; message?: string } {
  world.helms = world.helms.filter((other) => other !== run);
  const key = keyOf(run.request.release);
  const held = world.releases.get(key);
  const action = ACTIONS[run.request.action] as Action<RunnerRequest>;
  const report: RunnerOutcome = { protocol: PROTOCOL, ...action(world, run, ending, held) };
  const result = report.kind === 'Failed' ? report.error.reason : report.kind;
  note(world, `Helm ends in ${run.pod.metadata.name}: ${ending === 'Killed' ? ending : result}`);
  const madeRevision = (world.releases.get(key)?.revisions.length ?? 0) > (held?.revisions.length ?? 0);
  world.happenings.push({ kind: 'HelmEnded', run, report, madeRevision });
  if (ending === 'Killed') return { exitCode: 137 };
  return { exitCode: report.kind === 'Failed' ? 1 : 0, message: JSON.stringify(report) };
}

/** A soak that is ended leaves its revision deployed, and a wait leaves it failed. One that never began ends nothing. */
const applyUnlessSuperseded: Action = (world, run, ending, held) => {
  if (ending !== 'Superseded') return apply(world, run, ending, held);
  const isSoaking = run.phase === 'Soaking' || !!currentOf(world, run.request, held);
  const answer = apply(world, run, isSoaking ? 'Succeeds' : ending, held);
  if (answer.kind === 'Planned' || (answer.kind === 'Failed' && answer.error.reason !== ending)) return answer;
  world.reached.add(`a ${isSoaking ? 'soak' : 'wait'} is ended`);
  return { kind: 'Superseded', owned: answer.owned, deployed: answer.deployed };
};

const apply: Action = (world, { request, version, inputs, attempt }, ending, held) => {
  if (hasOtherOwner(world, request, held)) return { owned: false, ...failure('ReleaseConflict') };
  const key = keyOf(request.release);
  const current = currentOf(world, request, held);
  if (held && current && ending === 'Succeeds') {
    world.releases.set(key, { ...held, owner: keyOf(request.chart) });
    return { kind: 'Unchanged', ...describe(world, request) };
  }
  const archive = fetchChart(world, version);
  const owned = isOurs(request, held);
  if (!current && request.approved?.chartDigest && request.approved.chartDigest !== archive.chartDigest) {
    world.reached.add('an approved chart has changed');
    return { owned, ...failure('PlanOutdated') };
  }
  const plan = planFor(world, request, version, held);
  const stop = (current ? [] : (plan.risks ?? [])).find(
    (risk) => (isLoss(risk) || request.approval !== 'Automatic') && !isApproved(risk, request.approved?.riskDigests),
  );
  if (stop) {
    world.reached.add(
      isLoss(stop) ? `an upgrade stops for data under ${request.approval}` : 'an upgrade stops for a risk',
    );
    return ending === 'Succeeds' ? { kind: 'Planned', owned: false, plan } : { owned, ...failure('SourceUnavailable') };
  }
  if (ending === 'Succeeds') {
    for (const { object } of plan.changes) world.happenings.push({ kind: 'DataDeleted', attempt, object });
    addRevision(world, request, { ...archive, inputs, labels: request.labels });
    return { kind: 'Applied', ...describe(world, request) };
  }
  const isRefusedInDryRun = ending === 'ImmutableField' && request.triesFirst;
  if (ending !== 'SourceUnavailable' && !isRefusedInDryRun) addRevision(world, request, undefined);
  const tried = ending === 'SourceUnavailable' ? undefined : archive;
  return { owned: isOurs(request, world.releases.get(key)), tried, ...failure(ending) };
};

const plan: Action = (world, { request, version }, ending, held) => {
  if (hasOtherOwner(world, request, held)) return { owned: false, ...failure('ReleaseConflict') };
  if (ending !== 'Succeeds') return failure('SourceUnavailable');
  if (isOurs(request, held) && currentOf(world, request, held))
    return { kind: 'Unchanged', ...describe(world, request) };
  return { kind: 'Planned', owned: false, plan: planFor(world, request, version, held) };
};

/** The risks are a step from version 1 to another major version, and one to a chart that lacks the claim. */
function planFor(world: World, { release }: RunnerRequest, version: string, held: Release | undefined): ReportedPlan {
  const [from, to] = [held?.revisions.findLast(Boolean), fetchChart(world, version)];
  const lost = from && hasClaim(from) && !hasClaim(to) ? [`PersistentVolumeClaim ${release.name}`] : [];
  const risks = [
    ...lost.map((object) => ({ kind: 'DataDeleted', object, message: 'is deleted' })),
    ...(isRisky(from, to) ? [{ kind: 'MajorVersion', object: 'Chart', message: 'moves' }] : []),
  ];
  const changes = lost.map((object) => ({ action: 'Remove', object, destructive: true }) as const);
  const counts = { add: 0, change: 1, remove: lost.length, changes, replaces: held?.revisions.length };
  return { ...counts, ...to, risks: risks.length > 0 ? risks : undefined, riskDigests: riskDigestsOf(risks) };
}

export function isRisky(from: { chartVersion: string } | undefined, to: { chartVersion: string }): boolean {
  return !!from?.chartVersion.startsWith('1.') && !to.chartVersion.startsWith('1.');
}

const check: Action = (world, run, ending, held) => {
  const { request, version } = run;
  if (request.pending) return checkBeside(world, run, ending, held);
  const deployed = isOurs(request, held) ? held?.revisions.findLast(Boolean) : undefined;
  if (!deployed || ending !== 'Succeeds') {
    world.reached.add('a check fails');
    return failure(deployed ? 'SourceUnavailable' : 'ReleaseConflict');
  }
  const hasMoved = request.sourceMayMove && fetchChart(world, version).chartDigest !== deployed.chartDigest;
  world.reached.add(`a check finds ${hasMoved ? 'another chart' : 'nothing'}`);
  return { kind: 'Checked', ...describe(world, request), outdated: hasMoved ? 'Chart' : undefined };
};

const checkBeside: Action = (world, { request, version }, ending, held) => {
  world.reached.add('a check runs beside a plan, a failure or a rollback');
  if (ending !== 'Succeeds') return failure('SourceUnavailable');
  const { chartVersion, chartDigest } = request.pending ?? {};
  const offered = fetchChart(world, version);
  const hasMoved =
    chartVersion &&
    (chartVersion !== offered.chartVersion || (chartDigest ?? offered.chartDigest) !== offered.chartDigest);
  const standing = isOurs(request, held) && describe(world, request);
  return { kind: 'Checked', ...standing, outdated: hasMoved ? 'Chart' : undefined };
};

/** It leaves a claim that its target lacks. */
const rollback: Action<RollbackRequest> = (world, { request }, ending, held) => {
  // A rollback to a revision that failed would work, but the model does not keep what that was made from.
  const target = held?.revisions[request.revision - 1];
  if (!target) return failure('RevisionNotFound');
  if (!isOurs(request, held)) return failure('ReleaseConflict');
  addRevision(world, request, ending === 'Succeeds' ? { ...target, labels: undefined } : undefined);
  if (ending === 'Superseded') return { kind: ending, ...describe(world, request) };
  return {
    ...describe(world, request),
    ...(ending === 'Succeeds' ? { kind: 'Applied' } : failure('WorkloadNotReady')),
  };
};

const uninstall: Action<UninstallRequest> = (world, { request }, ending, held) => {
  const key = keyOf(request.release);
  if (!held || !isOurs(request, held)) return { kind: 'Uninstalled', owned: false };
  if (successorAmong(all(world, 'charts'), request.chart.name, request.release))
    return { kind: 'Uninstalled', owned: false, warnings: [{ reason: 'ReleaseLeft', message: 'it has a successor' }] };
  if (ending !== 'Succeeds') {
    world.releases.set(key, { ...held, revisions: held.revisions.with(-1, undefined) });
    return { owned: false, ...failure('HookFailed') };
  }
  world.releases.delete(key);
  world.reached.add('a release is uninstalled');
  return { kind: 'Uninstalled', owned: false };
};

const ACTIONS = { Apply: applyUnlessSuperseded, Plan: plan, Check: check, Rollback: rollback, Uninstall: uninstall };

function failure(reason: FailureReason | Ending): Answer & { kind: 'Failed' } {
  return { kind: 'Failed', error: { reason, message: 'it failed', mayHeal: reason === 'ImmutableField' } };
}

function isOurs({ chart }: RunnerRequest, held: Release | undefined): boolean {
  return held?.owner === keyOf(chart);
}

function hasOtherOwner(world: World, request: RunnerRequest, held: Release | undefined): boolean {
  const owner = all(world, 'charts').find((chart) => owns(chart, request.release));
  return !!held && !isOurs(request, held) && !!owner && keyOf(owner.metadata) !== keyOf(request.chart);
}

/** The newest revision, if it was made from these inputs and, for a request that follows its source, from that chart. */
function currentOf(
  world: World,
  { labels, followsSource, location }: UpgradeRequest,
  held: Release | undefined,
): Revision | undefined {
  const latest = held?.revisions.at(-1);
  const matches = (name: string): boolean => !(name in labels) || latest?.labels?.[name] === labels[name];
  const hasMoved = followsSource && fetchChart(world, location.version).chartDigest !== latest?.chartDigest;
  return !hasMoved && matches(LABEL.digest) && matches(LABEL.run) ? latest : undefined;
}

function addRevision(world: World, { release, chart }: RunnerRequest, revision: Revision | undefined): void {
  const held = world.releases.get(keyOf(release));
  world.releases.set(keyOf(release), {
    // A failed attempt to adopt a release does not change whose it is.
    owner: !revision && held?.wasDeployed ? held.owner : keyOf(chart),
    wasDeployed: !!revision || !!held?.wasDeployed,
    revisions: [...(held?.revisions ?? []), revision],
  });
}

function describe(world: World, { release }: RunnerRequest): Standing {
  const { revisions = [] } = world.releases.get(keyOf(release)) ?? {};
  const index = revisions.findLastIndex(Boolean);
  const deployed = revisions[index];
  return { owned: true, deployed: deployed && { revision: index + 1, chartVersion: deployed.chartVersion } };
}
