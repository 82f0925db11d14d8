/** Histories and surveys, in a shorthand that fits a table's row. */
import type { Survey } from '../../../job-image/src/objects/change.js';
import type { Existing } from '../../../job-image/src/objects/data/dependents.js';
import type { Located } from '../../../job-image/src/objects/live.js';
import type { Revision, Stored } from '../../../job-image/src/release/record/history.js';
import { marksFor } from '../../../job-image/src/release/record/marks.js';
import { LABEL } from '../../../src/api/names.js';
import type { RollbackRequest, UpgradeRequest } from '../../../src/api/runner/request.js';

export const RELEASE = { name: 'web', namespace: 'apps' };
const OURS = { [LABEL.chart]: 'web', [LABEL.chartNamespace]: 'apps', [LABEL.chartUid]: 'uid' };

/** `inputs` is a letter for the source and a digit for the values, such as `a1`. */
export const aRequest = (inputs = 'a1', more: object = {}) =>
  ({
    release: RELEASE,
    labels: { ...OURS, [LABEL.job]: 'now', [LABEL.digest]: inputs },
    source: { digest: inputs[0], range: '1.x' },
    location: { chart: 'nginx' },
    timeoutSeconds: 300,
    options: {},
    ...more,
  }) as unknown as UpgradeRequest & RollbackRequest;

/**
 * Revisions, oldest first, each with the labels that it inherits as in Helm. `deployed:a1` was made by this runner from
 * the inputs `a1`, and `deployed:a1+` is marked good. A Job that leaves no marks made `deployed~a1`, and a person `deployed`.
 * `pruned:a1` is gone.
 */
export function history(text: string): Revision[] {
  let labels: Record<string, string> = {};
  return (text.match(/\S+/g) ?? [])
    .map((word, index) => {
      const [, status, maker, inputs, good] = /^([a-z-]+)([:~]?)(\w*)(\+?)$/.exec(word);
      const number = index + 1;
      if (maker) labels = { ...labels, ...OURS, [LABEL.job]: `job-${number}`, [LABEL.digest]: inputs };
      if (maker === ':') labels = { ...labels, ...marksFor(number, labels, inputs[0]) };
      if (good) labels = { ...labels, [LABEL.good]: String(number) };
      return { number, status, labels } as Revision;
    })
    .filter(({ status }) => status !== 'pruned')
    .reverse();
}

export const stored = (revision: Revision, record: object = {}) =>
  revision &&
  ({ revision, record: { chart: { metadata: { name: 'app', version: '1.0.0' } }, info: {}, ...record } } as Stored);

const API_VERSIONS = {
  CustomResourceDefinition: 'apiextensions.k8s.io/v1',
  StatefulSet: 'apps/v1',
  HelmChart: 'helm.kubedex.com/v1',
  Widget: 'example.test/v1',
};
const CLUSTER_SCOPED = ['CustomResourceDefinition', 'Namespace', 'PersistentVolume'];

export function an(kind: string, name = 'a', { annotations, ...body }: Record<string, unknown> = {}) {
  const head = { apiVersion: API_VERSIONS[kind] ?? 'v1', kind, metadata: { name, annotations } };
  return { ...head, yaml: JSON.stringify({ ...head, ...body }), id: `${kind}/${name}` } as Located;
}

export const ownedBy = (name: string, namespace = 'apps') => ({
  annotations: { 'meta.helm.sh/release-name': name, 'meta.helm.sh/release-namespace': namespace },
});

/** The stored objects exist and are the release's, unless `live` says otherwise by id. */
export function aSurvey({ stored = [], rendered = [], hooks = [], live = {} }) {
  const all = { ...Object.fromEntries(stored.map(({ id }) => [id, ownedBy('web')])), ...live };
  return { stored, rendered, hooks, live: new Map(Object.entries(all).filter(([, metadata]) => metadata)) } as Survey;
}

/** An object as the cluster has it, in the release's namespace if its kind has one. */
export function existing(kind: string, name = 'a', metadata: object = {}, more: object = {}): Existing {
  const { apiVersion, id } = an(kind, name);
  const namespace = CLUSTER_SCOPED.includes(kind) ? '' : RELEASE.namespace;
  const path = `/${kind.toLowerCase()}s/${name}`;
  return {
    apiVersion,
    kind,
    id,
    namespace,
    path,
    metadata: { name, uid: `uid-${id}`, ...metadata },
    ...more,
  } as Existing;
}
