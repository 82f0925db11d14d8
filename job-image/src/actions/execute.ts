/** Carries out one request, from its first read to its outcome. */
import { keyOf } from '../../../src/api/key.js';
import { LABEL } from '../../../src/api/names.js';
import type { OutcomeOf, RunnerOutcome, Standing } from '../../../src/api/runner/outcome.js';
import {
  DIGEST_VARIABLE,
  FOLDER,
  makesRevision,
  PROTOCOL,
  type RunnerRequest,
} from '../../../src/api/runner/request.js';
import { failureInfo } from '../../../src/api/status/reasons.js';
import { contentDigestOf, templatesMention, type ChartFiles } from '../chart/archive.js';
import type { Chart } from '../chart/means.js';
import { patienceSeconds, watchProgress } from '../helm/watchdog.js';
import { isWrite } from '../io/endpoint.js';
import { Displaced, Failure, reasonOf, Superseded } from '../io/failure.js';
import { Scratch } from '../io/scratch.js';
import type { Presentation } from '../plan/present.js';
import type { ReleaseContext } from '../release/context.js';
import { hideSecretsOfRevisions } from '../release/record/secrecy.js';
import { pruned, standingOf } from '../release/standing.js';
import { apply } from './apply.js';
import { check } from './check.js';
import type { Ending } from './ending.js';
import { plan } from './plan.js';
import { rollback } from './rollback.js';
import { uninstall } from './uninstall.js';
import { releaseContextOf, upgradeContextOf, withFieldsNamed, type World } from './world.js';

const ASKS_THE_CLUSTER = /\.Capabilities\b|\blookup\s/;

/** What only a caller in the same process can use. It is no part of the outcome that a Job reports. */
export interface Inspection {
  /** The chart's files. */
  files: ChartFiles;
  /** Removes the secrets from a text. */
  redact: (text: string) => string;
}

export type Execution = RunnerOutcome & { inspection?: Inspection & { presentation: Presentation } };

/** It never throws: whatever goes wrong is an outcome of the kind `Failed`. */
export async function execute(asked: RunnerRequest, given: World): Promise<Execution> {
  const digest = 'hasSecretDigest' in asked && asked.hasSecretDigest && given.env[DIGEST_VARIABLE];
  const request = digest ? { ...asked, labels: { ...asked.labels, [LABEL.digest]: digest } } : asked;
  const stalled = new AbortController();
  let hasWritten = false;
  const world: World = {
    ...given,
    signal: AbortSignal.any([given.signal, stalled.signal]),
    endpoint: (call) => ((hasWritten ||= isWrite(call)), given.endpoint(call)),
  };
  const context = releaseContextOf(request, world);
  const { history, log } = context;
  if (makesRevision(request)) log.report('Working', `Release ${keyOf(request.release)}`);
  const progress = async (): Promise<string> => (await history.list())[0]?.metadata.resourceVersion ?? '';
  const watchdog = watchProgress(
    patienceSeconds(request.timeoutSeconds) + (request.soakSeconds ?? 0),
    progress,
    (why) => stalled.abort(why),
  );

  const { ending, chart } = await act(context, world);
  clearInterval(watchdog);
  const reportsRelease = ending.kind === 'Unchanged' || makesRevision(request);
  const standing = reportsRelease && ending.kind !== 'Planned' ? await settle(context, hasWritten) : { owned: false };
  const common = {
    protocol: PROTOCOL,
    ...standing,
    warnings: log.warnings.length > 0 ? log.warnings : undefined,
  } as const;
  const redact = (text: string): string => log.redact(text);
  if (ending.kind === 'Planned') {
    const { presentation } = ending;
    const inspection = { presentation, redact, files: chart?.files ?? new Map<string, Buffer>() };
    return { kind: 'Planned', ...common, plan: presentation.plan, inspection };
  }
  if (ending.kind !== 'Failed') return { ...common, ...ending };

  const { cause: raw, ...found } = ending;
  const cause = new Failure(withFieldsNamed(raw.message, request, given), reasonOf(raw));
  log.error(`The Job failed: ${cause.message}`);
  return { ...common, ...found, ...describeFailure(cause, chart, redact) };
}

/** Also returns the chart, if it was fetched. */
async function act(context: ReleaseContext, world: World): Promise<{ ending: Ending; chart?: Chart }> {
  const { log, request } = context;
  const failed = (cause: Error): Ending => {
    if (cause instanceof Displaced) {
      log.info(cause.message);
      return { kind: 'Applied', owned: true, deployed: cause.deployed };
    }
    if (!(cause instanceof Superseded)) return { kind: 'Failed', cause };
    log.info('A newer change is waiting, so the rollout is not watched to its end.');
    return { kind: 'Superseded' };
  };
  let scratch: Scratch | undefined;
  try {
    await log.hideSecretsIn((world.root ?? '') + FOLDER.secrets);
    if (request.action === 'Uninstall' || request.action === 'Rollback') hideSecretsOfRevisions(context);
    if (request.action === 'Uninstall') return { ending: await uninstall({ ...context, request }) };
    if (request.action === 'Rollback') return { ending: await rollback({ ...context, request }) };
    const upgrade = await upgradeContextOf({ ...context, request }, world, (scratch = new Scratch()));
    hideSecretsOfRevisions(upgrade);
    const action = { Apply: apply, Plan: plan, Check: check }[request.action];
    return { ending: await action(upgrade).catch(failed), chart: upgrade.source.fetched };
  } catch (error) {
    return { ending: failed(error as Error) };
  } finally {
    scratch?.remove();
  }
}

/** Prunes the history, and asks the cluster how the release stands, however the action has ended. */
async function settle(context: ReleaseContext, hasWritten: boolean): Promise<Standing> {
  const look = async (): Promise<Standing> => {
    const revisions = await context.history.list();
    return standingOf(context, hasWritten ? await pruned(context, revisions) : revisions);
  };
  return (await context.log.tryTo('read the release', look())) ?? { owned: hasWritten ? undefined : false };
}

function describeFailure(
  cause: Error,
  chart: Chart | undefined,
  redact: Inspection['redact'],
): Pick<OutcomeOf<'Failed'>, 'error' | 'tried'> {
  const { message } = cause;
  const reason = reasonOf(cause);
  const clusterHadSay =
    reason === 'RenderFailed' &&
    !/(?<!YAML )parse error/.test(message) &&
    (message.includes('kubeVersion') || (!!chart && templatesMention(chart.files, ASKS_THE_CLUSTER)));
  const mayHeal = failureInfo(reason).retry === 'slowly' || clusterHadSay || undefined;
  return {
    error: { reason, message: redact(message), mayHeal },
    tried: chart && {
      chartVersion: chart.version,
      chartDigest: chart.content ?? contentDigestOf(chart.files),
      commit: chart.commit,
    },
  };
}
