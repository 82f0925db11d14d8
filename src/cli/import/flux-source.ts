/** Finds the source object of a Flux HelmRelease, and converts it to a HelmChart's fields. */
import { dirname, posix, sep } from 'node:path';
import validRange from 'semver/ranges/valid.js';
import type { Field } from '../input/field.js';
import type { Draft } from './draft.js';

export const SOURCE_GROUP = 'source.toolkit.fluxcd.io';

export interface SourceRef {
  kind: string;
  name: string;
  namespace?: string;
}

/** Returns the source that the object `from` refers to. Throws if there is none. */
export type Sources = (ref: SourceRef, from: Field) => Field;

const MAY_RESTART = 'If the chart writes its version into a pod template, the first upgrade here restarts those pods.';

export function sourceRefOf(release: Field): Field {
  return release.get(release.get('spec.chartRef').exists ? 'spec.chartRef' : 'spec.chart.spec.sourceRef');
}

/** Throws if the release has no source that a HelmChart can use. */
export function portSource(draft: Draft, release: Field, sources: Sources): void {
  const referred = resolve(sourceRefOf(release), release, sources);
  // Flux has a HelmChart kind too, which holds what `spec.chart.spec` otherwise does.
  const isChart = referred.get('kind').peek() === 'HelmChart';
  const chart = isChart ? referred.get('spec') : release.get('spec.chart.spec');
  const source = isChart ? resolve(chart.get('sourceRef'), referred, sources) : referred;
  const [kind = '', spec] = [source.get('kind').peek(), source.get('spec')];
  const name = `${kind} ${source.get('metadata.name').peek()}`;

  if (kind === 'HelmRepository') inRepository(draft, chart, spec);
  else if (kind === 'OCIRepository') inRegistry(draft, spec);
  else if (kind === 'GitRepository') inGit(draft, chart, spec);
  else throw new Error(`its source is a ${kind}, which a HelmChart cannot read`);
  portValuesFiles(draft, chart, kind === 'GitRepository' ? (chart.get('chart').peek() ?? '.') : '.');
  portAccess(draft, release, source, kind === 'OCIRepository' ? spec.get('verify') : chart.get('verify'));

  for (const key of ['interval', 'timeout']) for (const each of [chart, spec]) each.get(key).skip();
  for (const key of ['suspend', 'recurseSubmodules']) if (spec.get(key).peek() === 'false') spec.get(key).skip();
  release.get('spec.chart.metadata').skip();
  if (isChart) draft.loseUnread(chart, `HelmChart ${referred.get('metadata.name').peek()}: `);
  draft.loseUnread(spec, `${name}: `);
}

function resolve(ref: Field, from: Field, sources: Sources): Field {
  const [kind = 'HelmRepository', name = ''] = [ref.get('kind').text(), ref.get('name').text()];
  const namespace = ref.get('namespace').text() ?? from.get('metadata.namespace').peek();
  ref.get('apiVersion').skip();
  return sources({ kind, name, namespace }, from);
}

/** Picks the matching source nearest to the release, because files often omit namespaces and clusters reuse names. */
export function nearestSource(all: Field[], { kind, name, namespace }: SourceRef, from: Field): Field {
  const namespaceOf = (source: Field): string | undefined => source.get('metadata.namespace').peek();
  const fitting = all.filter((each) => !namespace || [undefined, namespace].includes(namespaceOf(each)));
  const nearness = (source: Field): number =>
    (source.file === from.file ? Number.MAX_SAFE_INTEGER - 1 : 2 * sharedDepth(source.file, from.file)) +
    Number(namespaceOf(source) === namespace);

  const [best, ...others] = fitting.sort((a, b) => nearness(b) - nearness(a));
  const named = `${kind} ${[namespace, name].filter(Boolean).join('/')}`;
  if (!best) throw new Error(`its source, ${named}, was not found`);
  const says = (source: Field): string =>
    String(
      ['url', 'chart', 'version', 'ref.tag', 'ref.branch', 'ref.semver'].map((key) => source.get(`spec.${key}`).peek()),
    );
  const rival = others.find((each) => nearness(each) === nearness(best) && says(each) !== says(best));
  if (rival) throw new Error(`its source, ${named}, is both at ${best.place} and at ${rival.place}`);
  return best;
}

function sharedDepth(a: string, b: string): number {
  const [left, right] = [dirname(a).split(sep), dirname(b).split(sep)];
  const depth = left.findIndex((part, index) => part !== right[index]);
  return depth < 0 ? left.length + Number(left.length === right.length) : depth;
}

function inRepository(draft: Draft, chart: Field, spec: Field): void {
  const version = chart.get('version').text();
  draft.set('chart', chart.get('chart').text(), chart.get('chart'));
  draft.set('repo', spec.get('url').text(), spec.get('url'));
  draft.set('version', version === '*' ? undefined : version, chart.get('version'));
  draft.set('authPassCredentials', spec.get('passCredentials').flag() || undefined);
  spec.get('type').skip();
  chart.get('reconcileStrategy').skip();
}

function inRegistry(draft: Draft, spec: Field): void {
  const [digest, range, tag = 'latest'] = ['digest', 'semver', 'tag'].map((key) => spec.get(`ref.${key}`).text());
  const url = spec.get('url').text();
  // Helm looks for a tag only if it is a version.
  const isVersion = /^v?\d+\.\d+\.\d+|^\$\{/.test(tag);
  draft.set('chart', digest || range || isVersion ? url : `${url}:${tag}`, spec.get('url'));
  const from = spec.get(digest ? 'ref.digest' : range ? 'ref.semver' : 'ref.tag');
  const version = isVersion ? tag.replace(/^(v?\d[^_]*)_/, '$1+') : undefined;
  // Beside a digest, the tag tells Renovate which version that is.
  draft.set('version', digest ? [version, digest].filter(Boolean).join('@') : (range ?? version), from);
  if (/helm\.chart\.content|^$/.test(spec.get('layerSelector.mediaType').peek() ?? ''))
    spec.get('layerSelector').skip();
  draft.warn(`Flux has added the OCI digest to the chart's version. ${MAY_RESTART}`);
}

function inGit(draft: Draft, chart: Field, spec: Field): void {
  const [commit, name, range, tag, branch = 'master'] = ['commit', 'name', 'semver', 'tag', 'branch'].map((key) =>
    spec.get(`ref.${key}`).text(),
  );
  const ref = commit ?? name ?? range ?? tag ?? (validRange(branch) ? `refs/heads/${branch}` : branch);
  draft.set('git', { url: spec.get('url').text(), ref }, spec.get('url'));
  draft.set('chart', chart.get('chart').text(), chart.get('chart'));
  for (const field of [spec.get('sparseCheckout'), chart.get('version')]) field.skip();
  if (spec.get('ignore').text())
    draft.warn(
      "The source's `ignore` has no effect here. If it leaves out a file of the chart, put that in .helmignore.",
    );

  if (chart.get('reconcileStrategy').text() === 'Revision')
    draft.warn(`Flux has added the commit to the chart's version. ${MAY_RESTART}`);
  else if (!commit)
    draft.warn("Flux upgrades only for a new version in Chart.yaml. Here any change of the chart's files does.");
}

/** For a Git source, Flux resolves values files from the root of the repository. */
function portValuesFiles(draft: Draft, chart: Field, folder: string): void {
  const entries = [chart.get('valuesFile'), ...chart.get('valuesFiles').items()].filter(({ exists }) => exists);
  const paths = entries.map((entry) => posix.relative(posix.join('/', folder), posix.join('/', entry.text() ?? '')));
  if (paths.length > 0 && !paths.includes('values.yaml'))
    draft.warn("Flux uses valuesFiles in place of the chart's values.yaml. Here they go on top of it.");
  draft.set('valuesFiles', paths[0] === 'values.yaml' ? paths.slice(1) : paths, chart.get('valuesFiles'));
  if (chart.get('ignoreMissingValuesFiles').peek() === 'false') chart.get('ignoreMissingValuesFiles').skip();
}

function portAccess(draft: Draft, release: Field, source: Field, verify: Field): void {
  const spec = source.get('spec');
  const [theirs, ours] = [source, release].map((each) => each.get('metadata.namespace').peek());
  const secret = spec.get('secretRef.name').text();
  const isRegistry = !!spec.get('url').peek()?.startsWith('oci://');
  if (secret) draft.set(isRegistry ? 'dockerRegistrySecret' : 'authSecret', { name: secret }, spec.get('secretRef'));
  if (secret && isRegistry && source.get('kind').peek() === 'HelmRepository')
    draft.warn(`If the Secret ${secret} has a username and a password, name it in authSecret instead.`);
  draft.set('plainHTTP', spec.get('insecure').flag() || undefined);

  const provider = spec.get('provider').text() ?? 'generic';
  if (provider !== 'generic') {
    const remedy = isRegistry ? 'use a credential helper, as the manual shows' : 'put a token in the Secret';
    draft.lose(spec.get('provider'), `the source's ${provider} login is Flux's own, so ${remedy}`);
  }
  if (spec.get('certSecretRef').exists)
    draft.lose(spec.get('certSecretRef'), "put the source's CA in repoCA, and a client certificate in authSecret");

  const keys = (verify.get('provider').peek() ?? 'cosign') === 'cosign' && verify.get('secretRef.name').text();
  if (keys) draft.set('verify', { provider: verify.get('provider').text() ?? 'cosign', secretName: keys }, verify);
  else if (verify.exists) draft.lose(verify, 'only cosign with keys is supported, so the chart is NOT VERIFIED');
  for (const name of theirs && theirs !== ours ? [secret, keys].filter(Boolean) : [])
    draft.warn(`Copy the Secret ${name} from the namespace ${theirs} to that of the HelmChart.`);
}
