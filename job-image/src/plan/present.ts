/** A proposal as people get to see it, with no secret in it. */
import type { ReportedPlan } from '../../../src/api/outcome.js';
import { riskDigestsOf } from '../../../src/api/risks.js';
import type { Risk } from '../../../src/api/status.js';
import { nameOf } from '../objects/manifest.js';
import { secretsHaveMoved } from '../release/secret-keys.js';
import type { UpgradeContext } from './context.js';
import { formerSecrets, unifiedDiff } from './diff.js';
import { subjectOf, type Difference } from './difference.js';
import type { Proposal } from './proposal.js';
import { restartsIn } from './risks/risks.js';
import { inTurns, isRelabelling, remarksOn, summarize, warningsOn } from './summary.js';

export interface Presentation {
  /** What status gets. The lists below are whole. */
  plan: ReportedPlan;
  /** The deployed chart version. Absent for an install. */
  from?: string;
  needsApproval: boolean;
  risks: Risk[];
  restarts: string[];
  diffs: (Pick<Difference, 'action' | 'hook'> & { object: string; text: string })[];
  remarks: string[];
  warnings: string[];
}

export async function present({ log, request, source }: UpgradeContext, proposal: Proposal): Promise<Presentation> {
  const { forecast, review, former } = proposal;
  const { release, next, survey } = review;
  const redact = (text: string): string => log.redact(text);
  // Names come before the former values are hidden, since that is a guess which would blank those of what is removed.
  const named = proposal.risks.map(({ kind, object, message }) => ({ kind, object: redact(object), message }));
  const summary = summarize(forecast, named, redact);
  const restarts = restartsIn(forecast).map(redact);
  const shown = forecast.differences.filter((each) => !isRelabelling(each));
  const objects = shown.map((each) => redact(subjectOf(each)));
  for (const { revision, record } of former)
    log.hide(formerSecrets(record.config, next.config, redact, await secretsHaveMoved(request, revision)));

  // The API server may quote what an object has now.
  const redacted = (risk: Risk): Risk => ({ ...risk, message: redact(risk.message) });
  const { version: chartVersion, digest: chartDigest, commit } = await source.fetch();
  const hooks = survey.hooks.map((hook) => `${nameOf(hook)} is a hook that will run.`);
  return {
    plan: {
      ...summary,
      risks: summary.risks?.map(redacted),
      chartVersion,
      chartDigest,
      commit,
      // An Apply only claims a revision that was made from these inputs, or runs its tests.
      replaces: release.current ? undefined : release.base?.revision.number,
      riskDigests: riskDigestsOf(proposal.risks),
    },
    from: release.base?.record.chart.metadata.version,
    needsApproval: request.approval === 'Manual' || proposal.holding.length > 0,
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
