/** Packs a chart in memory, since a `helm package` for each version would cost more than the Jobs do. */
import { gzipSync } from 'node:zlib';
import { Header } from 'tar';
import { FAULTS, type Member } from './family.js';

/** On every object of a history. Its value differs between runs, because CRDs have no namespace. */
export const HISTORY_LABEL = 'example.test/history';
/** On a data object: its short name in the family. */
export const DATA_LABEL = 'example.test/data';

const BLOCK = 512;

export interface Owner {
  name: string;
  /** The value of its `HISTORY_LABEL`. */
  id: string;
}

export function archiveOf(owner: Owner, chart: string, version: string, member: Member) {
  return pack(chart, filesOf(owner, chart, version, member));
}

export function filesOf(owner: Owner, chart: string, version: string, member: Member) {
  const labels = { [HISTORY_LABEL]: owner.id };
  const files = {
    'Chart.yaml': JSON.stringify({ apiVersion: 'v2', name: chart, version }),
    'values.yaml': JSON.stringify({ message: '', scratch: false, fault: 'none', token: '' }),
    // Every key that it sets is overridden.
    'layer.yaml': JSON.stringify({ message: 'from the file' }),
    'templates/settings.yaml': JSON.stringify({
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name: '{{ .Release.Name }}', labels },
      data: { version, message: '{{ .Values.message }}', token: '{{ .Values.token }}', note: 'chart' },
    }),
    'templates/scratch.yaml': when('.Values.scratch', claim(owner, 'scratch')),
  };
  for (const name of member.claims) files[`templates/${name}.yaml`] = claim(owner, name);
  for (const [name, folder] of Object.entries(member.crds)) files[`${folder}/${name}.yaml`] = crd(owner, name);
  for (const [fault, events] of Object.entries(FAULTS)) {
    const hook = failingHook(fault, events);
    files[`templates/${fault}.yaml`] = member.fault === fault ? hook : when(`eq .Values.fault "${fault}"`, hook);
  }
  return files;
}

const when = (condition: string, text: string) => `{{ if ${condition} }}\n${text}\n{{ end }}\n`;

const labelsOf = (owner: Owner, name: string) => ({ [HISTORY_LABEL]: owner.id, [DATA_LABEL]: name, note: 'chart' });

function claim(owner: Owner, name: string) {
  return JSON.stringify({
    apiVersion: 'v1',
    kind: 'PersistentVolumeClaim',
    metadata: { name: `${owner.name}-${name}`, labels: labelsOf(owner, name) },
    spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Mi' } } },
  });
}

/** It is not served, which spares the control plane new watches and a new OpenAPI document. */
function crd(owner: Owner, name: string) {
  const group = `${owner.id}.example.test`;
  return JSON.stringify({
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${name}.${group}`, labels: labelsOf(owner, name) },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind: `Kind${name}`, plural: name },
      versions: [{ name: 'v1', served: false, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }],
    },
  });
}

/** The API server refuses its key, so Helm records a failed hook without running a pod. */
function failingHook(fault: string, events: string) {
  return JSON.stringify({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: `{{ .Release.Name }}-${fault}`, annotations: { 'helm.sh/hook': events } },
    data: { 'not a key': '' },
  });
}

function pack(folder: string, files: Record<string, string>) {
  const entries = Object.entries(files).map(([path, text]) => {
    const size = Buffer.byteLength(text);
    const entry = Buffer.alloc(BLOCK * (1 + Math.ceil(size / BLOCK)));
    new Header({ path: `${folder}/${path}`, type: 'File', mode: 0o644, size, mtime: new Date(0) }).encode(entry);
    entry.write(text, BLOCK);
    return entry;
  });
  return gzipSync(Buffer.concat([...entries, Buffer.alloc(2 * BLOCK)]));
}
