/** A proposal as people get to see it, with no secret in it. */
import type { ReportedPlan } from '../../../src/api/runner/outcome.js';
import { riskDigestsOf } from '../../../src/api/status/risks.js';
import type { Risk } from '../../../src/api/status/status.js';
import { metadataIn } from '../chart/archive.js';
import { nameOf } from '../objects/manifest.js';
import type { UpgradeContext } from './context.js';
import { unifiedDiff } from './diff.js';
import { subjectOf, type Difference } from './difference.js';
import { imageChangesIn, type ImageChange } from './images.js';
import type { Proposal } from './proposal.js';
import { restartsIn } from './risks/risks.js';
import { inTurns, isRelabelling, remarksOn, summarize, warningsOn } from './summary.js';

export interface Presentation {
  /** What status gets. The lists below are whole. */
  plan: ReportedPlan;
  /** The deployed chart version. Absent for an install. */
  from?: string;
  /** Set if an upgrade changes the chart's `appVersion`. */
  appVersion?: { from?: string; to?: string };
  images: ImageChange[];
  needsApproval: boolean;
  risks: Risk[];
  restarts: string[];
  diffs: (Pick<Difference, 'action' | 'hook'> & { object: string; text: string })[];
  remarks: string[];
  warnings: string[];
}

export async function present({ log, request, source }: UpgradeContext, proposal: Proposal): Promise<Presentation> {
  const { forecast, review } = proposal;
  const { release, survey } = review;
  const redact = (text: string): string => log.redact(text);
  const risks = proposal.risks.map(({ kind, object, message }) => ({
    kind,
    object: redact(object),
    message: redact(message),
  }));
  const summary = summarize(forecast, risks, redact);
  const restarts = restartsIn(forecast).map(redact);
  const shown = forecast.differences.filter((each) => !isRelabelling(each));
  const { version: chartVersion, digest: chartDigest, commit, files } = await source.fetch();
  const deployed = release.base?.record.chart.metadata;
  const appVersion = { from: deployed?.appVersion || undefined, to: metadataIn(files).appVersion };
  // Each image is redacted whole, since a secret that is split at a colon would not be recognised.
  const images = deployed ? imageChangesIn(forecast.differences, redact) : [];
  const hooks = survey.hooks.map((hook) => `${nameOf(hook)} is a hook that will run.`);
  return {
    plan: {
      ...summary,
      chartVersion,
      chartDigest,
      commit,
      // An Apply only claims a revision that was made from these inputs, or runs its tests.
      replaces: release.current ? undefined : release.base?.revision.number,
      riskDigests: riskDigestsOf(proposal.risks),
      baseUid: release.base?.revision.metadata.uid,
    },
    from: deployed?.version,
    appVersion: deployed && appVersion.from !== appVersion.to ? appVersion : undefined,
    images,
    needsApproval: request.approval === 'Manual' || proposal.holding.length > 0,
    risks: inTurns(risks),
    restarts,
    diffs: shown.map((each) => ({
      action: each.action,
      hook: each.hook,
      object: redact(subjectOf(each)),
      text: redact(unifiedDiff(each, redact)),
    })),
    remarks: [...hooks, ...remarksOn(forecast)].map(redact),
    warnings: warningsOn(forecast, risks).map(redact),
  };
}
