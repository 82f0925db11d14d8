import { gunzipSync, gzipSync } from 'node:zlib';
import type { Namespace } from './namespace.js';

/** Helm's record of a revision, from the Secret that holds it. */
export const recordIn = ({ data }) => JSON.parse(gunzipSync(Buffer.from(atob(data.release), 'base64')).toString());

/** Leaves a revision as a Helm that died at the right instant would, which no test could time. */
export async function setRevisionStatus(namespace: Namespace, release: string, revision: number, status: string) {
  const name = `sh.helm.release.v1.${release}.v${revision}`;
  const record = recordIn(await namespace.get('secret', name));
  record.info.status = status;
  const stringData = { release: gzipSync(JSON.stringify(record)).toString('base64') };
  await namespace.patch(`secret/${name}`, { metadata: { labels: { status } }, stringData });
}
