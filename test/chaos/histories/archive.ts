/** Packs a chart in memory, since a `helm package` for each version would cost more than the Jobs do. */
import { gzipSync } from 'node:zlib';
import { Header } from 'tar';
import { FAULTS, POD_FAULTS, type Member } from './family.js';
import { claim, crd, HISTORY_LABEL, holder, server, statefulSet, type Owner } from './parts.js';

const BLOCK = 512;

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
    'templates/scratch.yaml': when('.Values.scratch', JSON.stringify(claim(owner, 'scratch', member))),
  };
  const add = (folder: string, name: string, part: { metadata: object }) => {
    const annotations = name === member.hook ? { 'helm.sh/hook': 'pre-install,pre-upgrade' } : undefined;
    files[`${folder}/${name}.yaml`] = JSON.stringify({ ...part, metadata: { ...part.metadata, annotations } });
  };
  for (const name of member.claims) add('templates', name, claim(owner, name, member));
  for (const fault of member.hasServer ? POD_FAULTS : [])
    files[`templates/${fault}.yaml`] = when(`eq .Values.fault "${fault}"`, JSON.stringify(server(owner, fault)));
  if (member.hasServer)
    files['templates/server.yaml'] = when(
      `not (list "${POD_FAULTS.join('" "')}" | has .Values.fault)`,
      JSON.stringify(server(owner, 'none')),
    );
  for (const name of member.holders) add('templates', name, holder(owner, name));
  for (const [name, folder] of Object.entries(member.crds)) add(folder, name, crd(owner, name));
  if (member.set) add('templates', member.set.name, statefulSet(owner, member.set));
  for (const [fault, events] of Object.entries(FAULTS)) {
    const hook = failingHook(fault, events);
    files[`templates/${fault}.yaml`] = member.fault === fault ? hook : when(`eq .Values.fault "${fault}"`, hook);
  }
  return files;
}

const when = (condition: string, text: string) => `{{ if ${condition} }}\n${text}\n{{ end }}\n`;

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
