/** What other tools and other releases have done to this release's objects. */
import type { Survey } from '../objects/change.js';
import { leftoverManagers } from '../objects/fields.js';
import { isServed } from '../objects/live.js';
import { nameOf, namesOf } from '../objects/manifest.js';
import { isOwnedBy, isOwnedByAnother, ownerAnnotations, ownerOf } from '../objects/ownership.js';
import { handOver, repair } from '../objects/repair.js';
import { tryApply } from '../objects/trial.js';
import type { ReleaseContext } from './context.js';

const MAX_NAMED = 5;

/** Undoes each edit by hand that would make the API server refuse what Helm is about to write. */
export async function makeWay(
  context: ReleaseContext,
  { rendered, live }: Survey,
  isServerSide: boolean,
): Promise<void> {
  for (const object of rendered.filter(isServed).filter(({ id }) => live.get(id)?.isEdited)) {
    const { preview, clearing = [] } = await tryApply(context, object, isServerSide);
    if (!preview || clearing.length === 0) continue;
    await repair(context.api, object.path, preview.live, clearing);
    context.log.info(`Undid an edit of ${nameOf(object)} that was in Helm's way.`);
  }
}

/** Makes the named managers' fields Helm's, so that the upgrade removes those that the chart does not set. */
export async function overrideManagers({ api, cluster, log, request }: ReleaseContext, manifest = ''): Promise<void> {
  const managers = request.options.overrideManagers ?? [];
  for (const found of managers.length > 0 ? await cluster.read(manifest) : []) {
    if (await handOver(api, found, managers))
      log.info(`Took over the fields of other managers in ${nameOf(found.object)}.`);
  }
}

/** Helm stamps every object of its manifest as this release's, and a later change could then delete another's. */
export async function handBack(context: ReleaseContext, { rendered, live }: Survey): Promise<void> {
  const { api, cluster, log, request } = context;
  if (request.options.takeOwnership) return;
  const foreign = rendered.filter(isServed).filter(({ id }) => isOwnedByAnother(request.release, live.get(id)));
  const now = await cluster.lookUp(foreign);
  const taken = foreign.filter(({ id }) => isOwnedBy(request.release, now.get(id)));
  for (const { id, path } of taken)
    await api.merge(path, { metadata: { annotations: ownerAnnotations(ownerOf(live.get(id))) } });
  if (taken.length > 0)
    log.warn(
      'ObjectShared',
      `Another release has taken over ${namesOf(taken)}, which this chart has just written too. Leave it out of one of the two.`,
    );
}

/** After an adoption, names the managers that still hold fields which the chart does not set. */
export async function warnOfLeftovers({ cluster, log }: ReleaseContext, manifest = ''): Promise<void> {
  const leftovers = (await cluster.read(manifest)).flatMap(({ object }) => {
    const managers = leftoverManagers(object.metadata.managedFields ?? []);
    return managers.length > 0 ? `${managers.join(' and ')} in ${nameOf(object)}` : [];
  });
  if (leftovers.length === 0) return;
  const more = leftovers.length > MAX_NAMED ? `, and more in ${leftovers.length - MAX_NAMED} objects` : '';
  const list = leftovers.slice(0, MAX_NAMED).join(', ') + more;
  log.warn(
    'FieldsLeftBehind',
    `Other managers have left fields: ${list}. List them in overrideManagers to remove those.`,
  );
}
