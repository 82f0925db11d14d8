/** What the cluster holds of one history, read from the API server once the history is at rest. */
import { gunzipSync } from 'node:zlib';
import type { Values } from './family.js';
import { objectsAtRest, type LiveObject } from './objects.js';
import { DATA_LABEL, HISTORY_LABEL, HOLDER_LABEL } from './parts.js';
import { jobIn, type Json } from './stage.js';
import type { World } from './world.js';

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

/** A claim, or an object that someone else has put in a CRD or a Namespace of the chart. */
export interface DataObject {
  uid: string;
  /** As a plan names it. */
  name: string;
  /** The short name of the part whose deletion may take it along. */
  holder?: string;
}

export interface Snapshot extends Release {
  /** What any version of the chart has made, and still exists. */
  objects: LiveObject[];
  data: DataObject[];
  /** The data objects that have existed at any time, and are gone. */
  gone: DataObject[];
  dependency?: Release;
  /** Of each pod of the server that is not on its way out: the message that it is for, and whether it is ready. */
  pods?: { message: string; isReady: boolean }[];
}

export async function snapshotOf(world: World): Promise<Snapshot> {
  const { stage, id, name, dependency } = world;
  const claimsSeen = [...stage.claimsSeen.values()].filter(({ labels }) => labels[HISTORY_LABEL] === id);
  const pods = world.hasServer ? await stage.list('pods', `app=${name}-server`) : undefined;
  const live = await objectsAtRest(world);
  const guests = await world.guests.count();
  const claims = live.map(({ body }) => body.metadata).filter(({ labels }) => labels[DATA_LABEL]);
  const goneClaims = claimsSeen.filter(({ uid }) => !claims.some((each) => each.uid === uid));

  const releaseOf = async (release: string) => ({
    revisions: (await stage.list('secrets', `owner=helm,name=${release}`))
      .map(revisionOf)
      .sort((a, b) => b.number - a.number),
    settings: live.find((each) => each.name === `ConfigMap ${release}`)?.body.data,
  });
  return {
    ...(await releaseOf(name)),
    objects: live.filter((each) => each.part || each.name === `ConfigMap ${name}`),
    data: [...claims.map(claimOf), ...guests.present],
    gone: [...goneClaims.map(claimOf), ...guests.gone],
    pods: pods
      ?.filter(({ metadata }) => !metadata.deletionTimestamp)
      .map(({ metadata, status }) => ({
        message: metadata.labels.text,
        isReady: !!status.conditions?.some((each) => each.type === 'Ready' && each.status === 'True'),
      })),
    dependency: dependency && (await releaseOf(dependency)),
  };
}

function claimOf({ uid, name, labels }: Json['metadata']): DataObject {
  return { uid, name: `PersistentVolumeClaim ${name}`, holder: labels[HOLDER_LABEL] };
}

/** The data objects that went between two snapshots. */
export const lostBetween = (before: Snapshot, after: Snapshot) =>
  after.gone.filter(({ uid }) => !before.gone.some((each) => each.uid === uid));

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
    job: jobIn(metadata.labels),
    values: config,
    rollbackTo: Number(/^Rollback to (\d+)/.exec(info.description)?.[1]) || undefined,
    isRollback,
    hasFailed: info.status === 'failed' || info.description.includes('failed') || !!phaseOf('pre-rollback'),
    // A rollback copies the hooks with their results, which say nothing about the copy.
    testFailed: !isRollback && phaseOf('test') === 'Failed',
  };
}
