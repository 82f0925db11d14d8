/** What the cluster holds of one history, read from the API server once the history is at rest. */
import { gunzipSync } from 'node:zlib';
import type { V1ObjectMeta } from '@kubernetes/client-node';
import { eventually } from '../../support/wait.js';
import { DATA_LABEL, HISTORY_LABEL } from './archive.js';
import type { Values } from './family.js';
import { DATA_COLLECTIONS, type Collection, type Json, type Stage } from './stage.js';

export interface Revision {
  uid: string;
  number: number;
  status: string;
  version: string;
  /** The Job that its labels name. */
  job?: string;
  values: Values;
  /** The revision that it is a copy of, if a rollback made it. */
  rollbackTo?: number;
  isRollback: boolean;
  /** Helm may call a failed revision `superseded` later, but keeps its description. */
  hasFailed: boolean;
  testFailed: boolean;
}

export interface Release {
  /** Newest first. */
  revisions: Revision[];
  /** The data of its live ConfigMap. */
  settings?: Record<string, string>;
}

export interface DataObject {
  uid: string;
  /** Its short name in the family. */
  name: string;
  fullName: string;
  /** Whether Helm would take it into the release. One that came from crds/ lacks the annotation. */
  isAdoptable: boolean;
}

export interface LiveObject {
  collection: Collection;
  /** As a plan or a check names it. */
  name: string;
  body: Json;
  /** All that Helm can set, as text. */
  content: string;
}

const KINDS = {
  configmaps: 'ConfigMap',
  persistentvolumeclaims: 'PersistentVolumeClaim',
  customresourcedefinitions: 'CustomResourceDefinition',
} as const;

export interface Snapshot extends Release {
  /** All that the chart has ever had, and that exist. */
  objects: LiveObject[];
  data: DataObject[];
  /** The data objects that have existed at any time, and are gone. */
  gone: DataObject[];
  dependency?: Release;
}

export async function snapshotOf(stage: Stage, id: string, [name, dependency]: string[]): Promise<Snapshot> {
  const selector = `${HISTORY_LABEL}=${id}`;
  const seen = [...stage.dataSeen.values()].filter(({ labels }) => labels[HISTORY_LABEL] === id);
  // An object that is being deleted is lost too. The wait keeps the next step from adopting it on its way out.
  const live = await eventually(async () => {
    const objects = (await Promise.all(DATA_COLLECTIONS.map((each) => liveObjects(stage, each, selector)))).flat();
    const dying = objects.find(({ body }) => body.metadata.deletionTimestamp);
    if (dying) throw new Error(`${dying.name} is still being deleted`);
    return objects;
  });
  const gone = seen.filter(({ uid }) => !live.some(({ body }) => body.metadata.uid === uid));

  const configMaps = await liveObjects(stage, 'configmaps', selector);
  const releaseOf = async (release: string) => ({
    revisions: (await stage.list('secrets', `owner=helm,name=${release}`))
      .map(revisionOf)
      .sort((a, b) => b.number - a.number),
    settings: configMaps.find(({ body }) => body.metadata.name === release)?.body.data,
  });
  return {
    ...(await releaseOf(name)),
    objects: [...live, ...configMaps.filter(({ body }) => body.metadata.name !== dependency)],
    data: live.map(({ body }) => dataObjectOf(body.metadata)),
    gone: gone.map(dataObjectOf),
    dependency: dependency && (await releaseOf(dependency)),
  };
}

async function liveObjects(stage: Stage, collection: keyof typeof KINDS, selector: string): Promise<LiveObject[]> {
  return (await stage.list(collection, selector)).map((body) => {
    const { metadata, data, spec } = body;
    const content = JSON.stringify([metadata.labels, metadata.annotations, data, spec]);
    return { collection, name: `${KINDS[collection]} ${metadata.name}`, body, content };
  });
}

function dataObjectOf({ uid, name, labels, annotations }: V1ObjectMeta): DataObject {
  return { uid, name: labels[DATA_LABEL], fullName: name, isAdoptable: !!annotations?.['meta.helm.sh/release-name'] };
}

function revisionOf({ metadata, data }: Json): Revision {
  const packed = Buffer.from(Buffer.from(data.release, 'base64').toString(), 'base64');
  const { version, info, chart, config, hooks } = JSON.parse(gunzipSync(packed).toString());
  const phaseOf = (event: string) => hooks?.find(({ events }) => events.includes(event))?.last_run?.phase;
  // The description of a rollback that stopped at its hook may have been replaced since.
  const isRollback = info.description.startsWith('Rollback') || !!phaseOf('pre-rollback');
  return {
    uid: metadata.uid,
    number: version,
    status: info.status,
    version: chart.metadata.version,
    job: metadata.labels['helm.kubedex.com/job']?.split('.')[0],
    values: config,
    rollbackTo: Number(/^Rollback to (\d+)/.exec(info.description)?.[1]) || undefined,
    isRollback,
    hasFailed: info.status === 'failed' || info.description.includes('failed') || !!phaseOf('pre-rollback'),
    // A rollback copies the hooks with their results, which say nothing about the copy.
    testFailed: !isRollback && phaseOf('test') === 'Failed',
  };
}
