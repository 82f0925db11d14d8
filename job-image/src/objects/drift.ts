/**
 * An object has drifted if applying its stored manifest would change it. The API server answers that in a dry run,
 * so defaults, units and fields that the chart never set do not count.
 */
import type { Drift } from '../../../src/api/status.js';
import type { Api } from '../io/api.js';
import type { Run } from '../run.js';
import { ownerAnnotations } from './change.js';
import { ignoredPaths } from './ignored.js';
import { differences } from './json-patch.js';
import { isServed, type Served } from './live.js';
import { nameOf, objectsIn, type KubeObject } from './manifest.js';

/** Not Helm's manager, under which the apply would also drop the labels that Helm adds. */
const PROBE_MANAGER = 'helm-controller-drift';
const MAX_OBJECTS = 10;
const MAX_FIELDS = 5;

export async function checkDrift(run: Run, manifest: string): Promise<Drift> {
  const { cluster, log, request } = run;
  const findings: string[] = [];
  for (const each of (await cluster.locate(objectsIn(manifest))).filter(isServed)) {
    const name = nameOf(each);
    const finding = await checkObject(run, each).catch((error: Error) => {
      throw new Error(`${name}: ${error.message}`);
    });
    if (finding) findings.push(log.redact(`${name}: ${finding}`));
  }
  log.info(findings.map((finding) => `Drifted: ${finding}`).join('\n') || 'Nothing has drifted.');
  const corrected = findings.length > 0 && request.options.driftPolicy === 'Correct';
  return { count: findings.length, objects: findings.slice(0, MAX_OBJECTS), corrected };
}

/** Says how the object has drifted, by the names of fields and never their values, and repairs it if asked to. */
async function checkObject(run: Run, named: Served): Promise<string | undefined> {
  const { api, request } = run;
  const repairs = request.options.driftPolicy === 'Correct';
  const ignored = ignoredPaths(request.options.driftIgnore ?? [], named);
  if (ignored.includes('')) return undefined;

  const preview = await previewApply(api, named, PROBE_MANAGER);
  // A finished Job is often removed on purpose, and creating it again would run it again.
  if (!preview && named.kind === 'Job') return undefined;
  if (!preview) {
    if (repairs) await recreate(run, named);
    return 'deleted';
  }
  const allowed = preview.isAutoscaled ? [...ignored, '/spec/replicas'] : ignored;
  const operations = differences(preview.live, preview.wanted).filter(
    ({ path }) => !allowed.some((prefix) => `${path}/`.startsWith(`${prefix}/`)),
  );
  if (operations.length === 0) return undefined;
  // Only the drifted fields are written, so the ignored ones keep their values.
  if (repairs)
    await api.patch(named.path, [
      { op: 'replace', path: '/metadata/resourceVersion', value: preview.version },
      ...operations,
    ]);
  const paths = operations.map(({ path }) => path);
  return (
    paths.slice(0, MAX_FIELDS).join(', ') +
    (paths.length > MAX_FIELDS ? `, and ${paths.length - MAX_FIELDS} more fields` : '')
  );
}

interface Preview {
  live: KubeObject;
  wanted: KubeObject;
  version: string;
  isAutoscaled: boolean;
}

/** The object as it is and as an apply would leave it, without what the API server keeps. Undefined if it is missing. */
export async function previewApply(api: Api, named: Served, manager: string, tries = 5): Promise<Preview | undefined> {
  const live = await api.find<KubeObject>(named.path);
  if (!live) return undefined;
  const wanted = await api.apply<KubeObject>(named.path, named.yaml, { manager, dryRun: true });
  const { resourceVersion: version, managedFields = [] } = live.metadata;
  // Someone wrote it between the two requests, and that change would look like drift.
  if (wanted.metadata.resourceVersion !== version && tries > 1) return previewApply(api, named, manager, tries - 1);
  const isAutoscaled = managedFields.some(
    (entry) => entry.subresource === 'scale' && !entry.manager.startsWith('kubectl'),
  );
  return { live: content(live), wanted: content(wanted), version, isAutoscaled };
}

function content(object: KubeObject): KubeObject {
  const { name, namespace, labels, annotations } = object.metadata;
  return JSON.parse(
    JSON.stringify({ ...object, metadata: { name, namespace, labels, annotations }, status: undefined }),
  ) as KubeObject;
}

async function recreate({ api, request }: Run, { path, yaml }: Served): Promise<void> {
  await api.apply(path, yaml, { manager: 'helm' });
  const annotations = ownerAnnotations(request.release);
  await api.merge(path, { metadata: { labels: { 'app.kubernetes.io/managed-by': 'Helm' }, annotations } });
}
