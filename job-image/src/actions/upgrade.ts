/** One install or upgrade: the review, then Helm, then a look at what it has stored. */
import { LABEL } from '../../../src/api/names.js';
import { failureInfo } from '../../../src/api/reasons.js';
import { templatesMention } from '../chart/archive.js';
import { applyCrds, crdNamesIn, crdsToApply } from '../chart/crds.js';
import { dryRun, render, type Rendered } from '../chart/render.js';
import { Failure, inStep } from '../failure.js';
import {
  appliesServerSide,
  applyMethodFlags,
  installAgainArgs,
  labelsFlag,
  upgradeArgs,
  valuesMention,
  watchesByDefault,
  withWaitFor,
} from '../helm/flags.js';
import { failureOf } from '../helm/process.js';
import { changeOf, sparedIn, type Rules, type Survey } from '../objects/change.js';
import { isServed, type Served } from '../objects/live.js';
import { overrideManagers } from '../objects/managers.js';
import { refusalOf } from '../objects/review.js';
import { firstRefusal, makeWay } from '../plan/trial.js';
import { removalsAllowed, type Stored } from '../release/decide.js';
import { diagnose } from '../release/diagnosis.js';
import { packed, type Revision } from '../release/history.js';
import { missedHooks, whyNotAdopted, whyNotRepeated } from '../release/install-hooks.js';
import { marksFor, patchedMark } from '../release/marks.js';
import type { Release } from '../release/observe.js';
import { secretKeysLabel } from '../release/secret-keys.js';
import { nextNumber, verified } from '../release/verify.js';
import { tryTo, warn, type Run } from '../run.js';
import { cleanUpAfter } from './cleanup.js';
import { accounting, hooksOf, lastGoodIsExposed, pruning, sparing, survey, withoutPruning } from './guard.js';

const MAX_RECORD_BYTES = 1_048_576;
const JOB_TTL = /ttlSecondsAfterFinished/;

interface Upgrade {
  release: Release;
  isServerSide: boolean;
  /** What the runner adds to Helm's command line. */
  flags: string[];
  /** Whether a failed install is run as an install again, so that its hooks run. */
  resumesInstall: boolean;
  /** The CRDs that the runner applies, if it takes that over from Helm. */
  crds?: Served[];
  /** What the review has seen, if there was one. */
  seen?: Survey;
}

/**
 * Returns the deployed revision, or a failure that `failurePolicy` may repair.
 * A failure that adds no revision leaves the release untouched, and so is thrown.
 */
export async function upgrade(run: Run, release: Release): Promise<Revision | Failure> {
  const { history, request } = run;
  const [before] = release.revisions;
  const number = nextNumber(release.revisions);
  const marks = marksFor(number, request.labels, request.source?.digest);
  const isServerSide = await appliesServerSide(run, before);
  const flags = [
    ...applyMethodFlags(run, isServerSide),
    labelsFlag({ ...marks, ...patchedMark(request, before), ...(await secretKeysLabel(run, before)) }),
  ];
  const resumesInstall = await canResumeInstall(run, release);

  const attempt = (): Promise<void> => carryOut(run, { release, isServerSide, flags, resumesInstall });
  const failure = await failureOf(lastGoodIsExposed(release) || resumesInstall ? pruning(run, attempt) : attempt());
  if (!failure) return verified(await history.list(), number, { ...request.labels, ...marks });
  const revisions = await tryTo(run, 'read the release', history.list());
  const latest = revisions?.[0];
  const isOwn = latest?.number === number && latest.labels[LABEL.job] === request.labels[LABEL.job];
  if (isOwn && latest.status === 'failed') return afterFailure(run, failure, latest, release);
  throw revisions && !isOwn ? await withSize(run, inStep('render', failure)) : failure;
}

/** In this order, since the cause may be in a pod that the cleanup takes away. */
async function afterFailure(run: Run, failure: Failure, failed: Revision, { base }: Release): Promise<Failure> {
  const diagnosed = await diagnose(run, failure, failed);
  if (run.request.options.cleanupOnFail && base) await tryTo(run, 'clean up', cleanUpAfter(run, failed, base));
  return diagnosed;
}

/** The API server does not say by how much a record is too large. */
async function withSize(run: Run, failure: Failure): Promise<Failure> {
  const record = failure.reason === 'ReleaseTooLarge' && (await tryTo(run, 'measure the release', dryRun(run)));
  if (!record) return failure;
  const size = `The revision takes about ${packed(record).length} bytes when compressed, and the limit is ${MAX_RECORD_BYTES}`;
  return new Failure(`${size}: ${failure.message}`, failure.reason);
}

/** The rules by which an upgrade to the run's chart is judged. */
export async function rulesOf({ request, source }: Run, base?: Stored): Promise<Rules> {
  const needsOwner = base?.revision.status !== 'deployed';
  return { release: request.release, shippedCrds: crdNamesIn((await source.fetch()).files), needsOwner };
}

/** Most upgrades have nothing to protect. There the Helm that downloads the chart goes on to apply it. */
async function carryOut(run: Run, upgrade: Upgrade): Promise<void> {
  const { helm, request, source } = run;
  const { release, isServerSide, resumesInstall } = upgrade;
  const { base } = release;
  const surveying = survey(run, base?.record.manifest, '', base?.record.hooks);
  // It is awaited below, once Helm has had the same time to download.
  surveying.catch(() => undefined);
  // Even a release with no data object can lose one, to a new hook of that object's name.
  const needsReview = resumesInstall || !!request.triesFirst || removalsAllowed(base?.revision, request) !== 'any';
  const mayBePlain = !needsReview && !helm.postRenderer && !request.options.overrideManagers?.length;
  const paused = mayBePlain && source.canFetchThrough ? await source.fetchThrough(argsOf(run, upgrade)) : undefined;

  try {
    await source.fetch();
    const held = await surveying;
    const crds = await crdsToApply(run, (!base || resumesInstall) && isServerSide);
    const isAtRisk = needsReview || (await needsRendering(run, held, base));
    if (paused && !isAtRisk && !crds) return await accounting(run, held, () => paused.resume());

    await paused?.cancel();
    if (isAtRisk) await reviewAndWrite(run, { ...upgrade, crds });
    else await accounting(run, held, () => write(run, { ...upgrade, crds }));
  } finally {
    await paused?.cancel();
  }
}

/** Whether the runner may have to step in, depending on what the chart renders. */
async function needsRendering(run: Run, held: Survey, base: Stored | undefined): Promise<boolean> {
  const { files, valuesFiles } = await run.source.fetch();
  const mentionsTtl = (): boolean =>
    templatesMention(files, JOB_TTL) ||
    valuesMention(run.args, JOB_TTL) ||
    valuesFiles.some((content) => JOB_TTL.test(content.toString()));
  return (
    sparedIn(changeOf(held, await rulesOf(run, base))).length > 0 ||
    held.stored.some(({ id }) => held.live.get(id)?.isEdited) ||
    (watchesByDefault(run) && mentionsTtl())
  );
}

/** Nothing is written before the review has passed, not even a CRD. */
async function reviewAndWrite(run: Run, upgrade: Upgrade): Promise<void> {
  const { release, isServerSide, resumesInstall } = upgrade;
  const { base } = release;
  const isUpgrade = !!base && !resumesInstall;
  const next = await renderForReview(run, upgrade, isUpgrade);
  const seen = await survey(
    run,
    base?.record.manifest,
    next.manifest,
    hooksOf(next, isUpgrade ? 'upgrade' : 'install'),
  );
  const change = changeOf(seen, await rulesOf(run, base));

  const why = resumesInstall && !isServerSide && whyNotAdopted(change);
  if (why) {
    skipInstallHooks(run, why);
    return reviewAndWrite(run, { ...upgrade, resumesInstall: false });
  }
  const refusal = refusalOf(change, removalsAllowed(base?.revision, run.request));
  if (refusal) throw refusal;
  // A slow retry must not add a failed revision, and run the hooks, every time.
  const lasts = ({ reason = 'HelmFailed' }: Failure): boolean => failureInfo(reason).retry === 'slowly';
  const repeated = run.request.triesFirst && (await firstRefusal(run, seen.rendered, isServerSide, lasts));
  if (repeated) throw repeated;

  await accounting(run, seen, async () => {
    if (isUpgrade) return sparing(run, base, { ...seen, change }, () => write(run, { ...upgrade, seen }));
    await write(run, { ...upgrade, seen });
    // An install knows of no earlier manifest, and so would leave what the chart has dropped since the failed one.
    for (const { path } of change.removed.filter(isServed)) await run.api.delete(path);
  });
}

async function renderForReview(run: Run, upgrade: Upgrade, isUpgrade: boolean): Promise<Rendered> {
  const isFirst = !upgrade.release.base && (await rulesOf(run)).shippedCrds.length > 0;
  const rendering = render(run, argsOf(run, upgrade), { isUpgrade, bringsCrds: isFirst || !!upgrade.crds?.length });
  // A chart may refuse to render until its own CRDs are in, and must install all the same.
  return isFirst && (await failureOf(rendering)) ? {} : rendering;
}

async function write(run: Run, upgrade: Upgrade): Promise<void> {
  const { crds = [], seen, isServerSide } = upgrade;
  const args = withWaitFor(run, argsOf(run, upgrade), seen?.rendered ?? []);
  await applyCrds(run, crds);
  if (seen) await makeWay(run, seen, isServerSide);
  await overrideManagers(run, args);
  await run.helm.run(args);
}

function argsOf(run: Run, { release, flags, resumesInstall, crds }: Upgrade): string[] {
  const args = [
    ...(resumesInstall ? installAgainArgs(run) : upgradeArgs(run)),
    ...flags,
    ...(crds ? ['--skip-crds'] : []),
  ];
  return lastGoodIsExposed(release) ? withoutPruning(args) : args;
}

async function canResumeInstall(run: Run, { base }: Release): Promise<boolean> {
  const missed = missedHooks(base);
  if (missed.length === 0 || run.args.skipsHooks) return false;
  const { hooks, live } = await survey(run, '', '', missed);
  const why = whyNotRepeated(hooks, live);
  if (why) skipInstallHooks(run, why);
  return !why;
}

function skipInstallHooks(run: Run, because: string): void {
  const message = `The failed install is finished as an upgrade, which runs no install hooks. It is not installed again, since ${because}.`;
  warn(run, 'InstallHooksSkipped', message);
}
