import { gunzipSync, gzipSync } from 'node:zlib';
import type { Namespace } from './namespace.js';

/** Leaves a revision as a Helm that died at the right instant would, which no test could time. */
export async function setRevisionStatus(namespace: Namespace, release: string, revision: number, status: string) {
  const name = `sh.helm.release.v1.${release}.v${revision}`;
  const { data } = await namespace.get('secret', name);
  const record = JSON.parse(gunzipSync(Buffer.from(atob(data.release), 'base64')).toString());
  record.info.status = status;
  const stringData = { release: gzipSync(JSON.stringify(record)).toString('base64') };
  const patch = JSON.stringify({ metadata: { labels: { status } }, stringData });
  await namespace.kubectl('patch', 'secret', name, '--type=merge', `--patch=${patch}`);
}
