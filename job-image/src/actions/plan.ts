/** Works out what an upgrade would do, and writes nothing. */
import type { UpgradeContext } from '../plan/context.js';
import { pendingCrds } from '../plan/crd-policy.js';
import { prepare } from '../plan/prepare.js';
import { propose, type Proposal } from '../plan/proposal.js';
import { render } from '../plan/render.js';
import { basisOf, review } from '../plan/review.js';
import { hasTestsOrSoak, isMarkedGood } from '../release/record/marks.js';
import type { Ending } from './ending.js';

export async function plan(context: UpgradeContext): Promise<Ending> {
  const { log, request } = context;
  const release = await prepare(context);
  const { current, state } = release;
  // A revision that has yet to pass its tests or its soak is not done with.
  if (current && state === 'InSync' && (!hasTestsOrSoak(request) || isMarkedGood(current))) {
    log.info(`Revision ${current.number} was made from these inputs: nothing to approve.`);
    return { kind: 'Unchanged' };
  }

  const isUpgrade = !!release.base;
  const basis = await basisOf(context, release);
  const crds = await pendingCrds(context, release.base?.record);
  const next = await render(context, basis.amendments, {
    isUpgrade,
    bringsCrds: crds.length > 0 || !!request.expectsKinds,
  });
  return publish(context, await propose(context, await review(context, { release, basis, next, isUpgrade }), crds));
}

export async function publish(context: UpgradeContext, proposal: Proposal): Promise<Ending> {
  // Loaded late, with the libraries that print a diff.
  const presentation = await (await import('../plan/present.js')).present(context, proposal);
  const { diffs, remarks, warnings } = presentation;
  for (const text of [...diffs.map((diff) => diff.text), ...remarks, ...warnings]) context.log.info(text);
  return { kind: 'Planned', presentation };
}
