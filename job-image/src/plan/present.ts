/** A proposal as people get to see it, with no secret in it. */
import type { RunnerReport } from '../../../src/api/runner.js';
import type { Risk } from '../../../src/api/status.js';
import { nameOf } from '../objects/manifest.js';
import { listed, removalsIn } from '../objects/review.js';
import { secretsHaveMoved } from '../release/secret-keys.js';
import type { Run } from '../run.js';
import { formerSecrets, subjectOf, unifiedDiff, type Difference } from './diff.js';
import type { Proposal } from './proposal.js';
import { digestsOf, restartsIn } from './risks/risks.js';
import { inTurns, isRelabelling, remarksOn, summarize, warningsOn } from './summary.js';

export interface Presentation {
  /** What status gets. The lists below are whole. */
  plan: NonNullable<RunnerReport['plan']>;
  risks: Risk[];
  restarts: string[];
  diffs: (Pick<Difference, 'action' | 'hook'> & { object: string; text: string })[];
  remarks: string[];
  warnings: string[];
}

export async function present(run: Run, proposal: Proposal): Promise<Presentation> {
  const { log, source } = run;
  const { forecast, situation, next, former } = proposal;
  const redact = (text: string): string => log.redact(text);
  // Names come before the former values are hidden, since that is a guess which would blank those of what is removed.
  const named = proposal.risks.map(({ kind, object, message }) => ({ kind, object: redact(object), message }));
  const summary = summarize(forecast, named, redact);
  const restarts = restartsIn(forecast).map(redact);
  const shown = forecast.differences.filter((each) => !isRelabelling(each));
  const objects = shown.map((each) => redact(subjectOf(each)));
  for (const { revision, record } of former)
    log.hide(formerSecrets(record.config, next.config, redact, await secretsHaveMoved(run, revision)));

  // The API server may quote what an object has now.
  const redacted = (risk: Risk): Risk => ({ ...risk, message: redact(risk.message) });
  const { version: chartVersion, digest: chartDigest, commit } = await source.fetch();
  const hooks = situation.hooks.map((hook) => `${nameOf(hook)} is a hook that will run.`);
  return {
    plan: {
      ...summary,
      risks: summary.risks?.map(redacted),
      chartVersion,
      chartDigest,
      commit,
      replaces: proposal.isCurrent ? undefined : proposal.base?.revision.number,
      removals: removalsIn(situation.change),
      riskDigests: listed(digestsOf(proposal.risks)) ?? 'none',
    },
    risks: inTurns(named).map(redacted),
    restarts,
    diffs: shown.map((each, at) => ({
      action: each.action,
      hook: each.hook,
      object: objects[at] ?? '',
      text: redact(unifiedDiff(each, redact)),
    })),
    remarks: [...hooks, ...remarksOn(forecast)].map(redact),
    warnings: warningsOn(forecast, named).map(redact),
  };
}
