/** Converts each Helm source of an Argo CD Application to a HelmChart. */
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, posix, relative, resolve } from 'node:path';
import { decodeText } from '../../text/decode.js';
import { leadsOut } from '../../job/source/git.js';
import { isUrl } from '../../job/source/url.js';
import type { Field } from '../input/field.js';
import { portSync } from './argo-sync.js';
import { Draft } from './draft.js';
import { portParameters } from './parameters.js';

const HERE = /^(in-cluster|https:\/\/kubernetes\.default\.svc(\.cluster\.local)?(:443)?\/?)$/;

export function sourcesOf(spec: Field): Field[] {
  const several = spec.get('sources').items();
  return several.length > 0 ? several : [spec.get('source')].filter(({ exists }) => exists);
}

/** Argo CD detects a source's type from the files at its path. The type is unknown if those are not in this tree. */
export function typeOf(application: Field, source: Field): 'Helm' | 'Other' | 'Unknown' {
  if (source.get('chart').exists || source.get('helm').exists) return 'Helm';
  const path = source.get('path').peek();
  if (!path || ['kustomize', 'directory', 'plugin'].some((key) => source.get(key).exists)) return 'Other';
  const index = Number(/\[(\d+)\]$/.exec(source.path)?.[1] ?? -1);
  const status = application.get('status');
  const known = (index < 0 ? status.get('sourceType') : status.get('sourceTypes').child(index)).peek();
  if (known) return known === 'Helm' ? 'Helm' : 'Other';
  if (findAbove(application.file, join(path, 'Chart.yaml'))) return 'Helm';
  return /\w/.test(path) && findAbove(application.file, path) ? 'Other' : 'Unknown';
}

export function fromArgo(application: Field): Draft[] {
  const spec = application.get('spec');
  const name = application.get('metadata.name').peek() ?? '';
  const sources = sourcesOf(spec);
  const charts = sources.filter((source) => typeOf(application, source) === 'Helm');
  return charts.map((source, index) => {
    const own = charts.length > 1 ? `${name}-${index + 1}` : name;
    const draft = new Draft(application, { name: own });
    const releaseName = source.get('helm.releaseName').text() ?? name;
    portSource(draft, source);
    draft.set('releaseName', releaseName === own ? undefined : releaseName, source.get('helm.releaseName'));
    portDestination(draft, spec.get('destination'));
    if (charts.filter((other) => (other.get('helm.releaseName').peek() ?? name) === releaseName).length > 1)
      draft.lose(source.get('helm.releaseName'), `another source is also named ${releaseName}, so rename one of them`);
    portSync(draft, application, source.get('helm'));
    portValues(draft, source, application);

    const isManifests = (other: Field): boolean => !charts.includes(other) && other.get('path').exists;
    for (const other of index === 0 ? sources.filter(isManifests) : [])
      draft.lose(other, 'these manifests are no chart, so keep them in an Application');
    draft.loseUnread(source);
    for (const key of ['source', 'sources', 'project', 'info', 'revisionHistoryLimit']) spec.get(key).skip();
    draft.loseUnread(spec);
    return draft;
  });
}

function portSource(draft: Draft, source: Field): void {
  const [url = '', revision] = [source.get('repoURL').text(), source.get('targetRevision').text()];
  const path = source.get('path').text();
  const version = revision === '*' || revision === 'HEAD' ? undefined : revision || undefined;
  if (url.startsWith('oci://')) {
    // With the scheme, the URL is the whole address, and Argo CD ignores `chart`.
    source.get('chart').skip();
    draft.set('chart', url, source.get('repoURL'));
  } else if (source.get('chart').exists) {
    draft.set('chart', source.get('chart').text(), source.get('chart'));
    draft.set('repo', isUrl(url) || url.includes('${') ? url : `oci://${url}`, source.get('repoURL'));
  } else {
    draft.set('git', { url, ref: revision === '*' ? revision : version }, source.get('targetRevision'));
    draft.set('chart', path, source.get('path'));
    if (!/^http/.test(url))
      draft.lose(source.get('repoURL'), "its SSH key is in Argo CD's settings, so set authSecret");
  }
  if (!draft.has('git')) draft.set('version', version, source.get('targetRevision'));
  draft.set('authPassCredentials', source.get('helm.passCredentials').flag() || undefined);
  for (const key of ['ref', 'name']) source.get(key).skip();
  if (source.get('helm.version').peek() === 'v3') source.get('helm.version').skip();
}

function portDestination(draft: Draft, destination: Field): void {
  draft.set('targetNamespace', destination.get('namespace').text() || undefined, destination.get('namespace'));
  for (const cluster of [destination.get('server'), destination.get('name')]) {
    if (!HERE.test(cluster.text() || 'in-cluster'))
      draft.lose(cluster, 'the application may be in ANOTHER CLUSTER, so apply this HelmChart there');
  }
}

function portValues(draft: Draft, source: Field, application: Field): void {
  const helm = source.get('helm');
  const [object, text] = [helm.get('valuesObject'), helm.get('values')];
  const files = helm.get('valueFiles').items();
  const ofOtherSource = (file: Field): string | undefined => {
    const path = /^\$[\w-]+\/(.*)/.exec(file.peek() ?? '')?.[1];
    const isReplaceable = file.path === files.at(-1)?.path && (object.exists || !text.exists);
    return path && isReplaceable && !leadsOut(path) ? findFromTop(application.file, path) : undefined;
  };

  const inChart = files.flatMap((file) => {
    const [written = '', folder = '.'] = [file.peek(), source.get('path').peek()];
    const path = written.startsWith('/') ? posix.relative(posix.join('/', folder), written) : written;
    if (ofOtherSource(file)) return [];
    const fromTop = draft.has('git') ? posix.join(folder, path) : path;
    if (!leadsOut(fromTop) && !isUrl(path) && !/[$*]/.test(path)) return file.skip() && [path];
    draft.lose(file, "it is not a file in the chart's source, so put its values in valuesContent or in a ConfigMap");
    return [];
  });
  draft.set('valuesFiles', inChart, helm.get('valueFiles'));
  const copied = files.map(ofOtherSource).at(-1);
  if (copied) {
    draft.set('valuesContent', decodeText(readFileSync(copied)));
    const written = files.at(-1)?.text() ?? '';
    const holder = sourcesOf(application.get('spec')).find((each) => written.startsWith(`$${each.get('ref').peek()}/`));
    const theirs = `${holder?.get('repoURL').peek()} at ${holder?.get('targetRevision').peek() ?? 'HEAD'}`;
    const text = `valuesContent is a copy of ${relative('.', copied)}, and does not follow that file. Argo CD reads ${written} from ${theirs}, so check that it is the same.`;
    draft.warn(text, files.at(-1));
  }
  if (helm.get('ignoreMissingValueFiles').peek() === 'false') helm.get('ignoreMissingValueFiles').skip();

  if (object.exists && text.exists)
    draft.warn('Argo CD reads no `values` beside `valuesObject`, so it is left out.', text.skip());
  else draft.copy('valuesContent', text);
  draft.copyValues(object);
  portParameters(draft, helm.get('parameters'));
}

/** Resolves `path` from the root of the file's repository. Outside one, exactly one folder above must have it. */
function findFromTop(file: string, path: string): string | undefined {
  const top = findAbove(file, '.git');
  const found = top ? join(dirname(top), path) : findAbove(file, path);
  if (!found || !existsSync(found)) return undefined;
  const folder = found.slice(0, -join(path).length - 1);
  return top || !findAbove(folder, path) ? found : undefined;
}

/** Resolves `path` from the nearest folder above the file in which it exists. */
function findAbove(file: string, path: string): string | undefined {
  if (!existsSync(file)) return undefined;
  for (let folder = dirname(resolve(file)); folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, path))) return join(folder, path);
    if (existsSync(join(folder, '.git'))) break;
  }
  return undefined;
}
