/** The live objects of one history. */
import { eventually } from '../../support/wait.js';
import { ANNEX, type Member } from './family.js';
import { HISTORY_LABEL, PART_LABEL } from './parts.js';
import type { Json } from './stage.js';
import type { World } from './world.js';

const KINDS = {
  configmaps: 'ConfigMap',
  customresourcedefinitions: 'CustomResourceDefinition',
  namespaces: 'Namespace',
  statefulsets: 'StatefulSet',
  persistentvolumeclaims: 'PersistentVolumeClaim',
} as const;

export interface LiveObject {
  collection: keyof typeof KINDS;
  /** As a plan or a check names it. */
  name: string;
  /** Its short name in the family, if it is a part. */
  part?: string;
  body: Json;
  /** All that Helm can set, as text. */
  content: string;
  /** Whether Helm would take it into the release. One that came from crds/ or as a hook lacks the annotation. */
  isAdoptable: boolean;
}

/** Waits until Kubernetes has done all that follows from the last writes, so that each loss counts for its own step. */
export function objectsAtRest(world: World) {
  const has = (test: (member: Member) => unknown) => Object.values(world.family).some(test);
  const holders = [
    'configmaps' as const,
    has(({ crds }) => Object.keys(crds).length > 0) && ('customresourcedefinitions' as const),
    has(({ holders }) => holders.includes(ANNEX)) && ('namespaces' as const),
    has(({ set }) => set) && ('statefulsets' as const),
  ].filter(Boolean);
  return eventually(async () => {
    const objects = (await Promise.all(holders.map((each) => list(world, each)))).flat();
    // The claims come last, so they are no older than the status of their StatefulSet.
    objects.push(...(await list(world, 'persistentvolumeclaims')));
    for (const object of objects) {
      const unrest = unrestOf(object, objects);
      if (unrest) throw new Error(`${object.name} ${unrest}`);
    }
    return objects;
  });
}

function unrestOf({ collection, body: { metadata, spec, status } }: LiveObject, all: LiveObject[]) {
  if (metadata.deletionTimestamp) return 'is still being deleted';
  // A claim is owned by a pod only while its StatefulSet is scaled down.
  if (metadata.ownerReferences?.some(({ uid }) => !all.some(({ body }) => body.metadata.uid === uid)))
    return 'has yet to follow its owner';
  const isScaled = status?.observedGeneration === metadata.generation && status?.replicas === spec?.replicas;
  return collection === 'statefulsets' && !isScaled ? 'is still being scaled' : undefined;
}

async function list({ stage, id }: World, collection: LiveObject['collection']): Promise<LiveObject[]> {
  return (await stage.list(collection, `${HISTORY_LABEL}=${id}`)).map((body) => {
    const { metadata, data, spec } = body;
    return {
      collection,
      name: `${KINDS[collection]} ${metadata.name}`,
      part: metadata.labels[PART_LABEL],
      body,
      content: JSON.stringify([metadata.labels, metadata.annotations, data, spec]),
      isAdoptable: !!metadata.annotations?.['meta.helm.sh/release-name'],
    };
  });
}
