/** Converts a Flux HelmRelease to a HelmChart. */
import { createHash } from 'node:crypto';
import { GROUP } from '../../api/names.js';
import { MAX_RELEASE_NAME } from '../../api/spec/spec.js';
import { DURATION, parseDuration } from '../../api/syntax/duration.js';
import { EXACT_VERSION } from '../../api/syntax/version.js';
import type { Field } from '../input/field.js';
import { Draft } from './draft.js';
import { portActions } from './flux-actions.js';
import { portSource, sourceRefOf, type Sources } from './flux-source.js';

/** Marks the suspended HelmRelease that `import --write` leaves beside a HelmChart. */
export const HANDED_OVER = `${GROUP}/handed-over`;

const FILL_IN = ", with the HelmRelease's namespace for NAMESPACE";
const DRIFT_POLICIES: Record<string, string> = { enabled: 'Correct', warn: 'Detect' };

/** Throws if the release cannot be converted at all. */
export function fromFlux(release: Field, sources: Sources): Draft {
  if (!sourceRefOf(release).exists)
    throw new Error('it names no source. If it is a patch, import the output of `kustomize build`');
  const draft = new Draft(release);
  const spec = release.get('spec');
  portSource(draft, release, sources);
  portPlace(draft, release);
  const needsChecks = !isPinned(draft) || (spec.get('driftDetection.mode').peek() ?? '') in DRIFT_POLICIES;
  if (needsChecks) portInterval(draft, spec.get('interval'));
  else spec.get('interval').skip();
  draft.set('dependsOn', spec.get('dependsOn').items().map(referenceOf), spec.get('dependsOn'));
  draft.copy('serviceAccountName', spec.get('serviceAccountName'));
  if (spec.get('suspend').flag() !== false) draft.copy('ignore', spec.get('suspend'));
  if (draft.has('ignore')) {
    // Flux does not uninstall a suspended release that is deleted.
    draft.set('deletionPolicy', 'Orphan');
    draft.warn('The release is suspended, so nothing happens until you remove `ignore`. Remove `deletionPolicy` then.');
  }
  if (spec.get('kubeConfig').exists)
    draft.lose(spec.get('kubeConfig'), 'the release is in ANOTHER CLUSTER, so apply this HelmChart there');
  portActions(draft, spec);
  portDrift(draft, spec.get('driftDetection'));
  portPostRenderers(draft, spec.get('postRenderers'));
  draft.copy('commonMetadata', spec.get('commonMetadata'));
  portValuesFrom(draft, spec.get('valuesFrom'));
  draft.copyValues(spec.get('values'));
  draft.loseUnread(spec);
  return draft;
}

function referenceOf(field: Field): object {
  return { name: field.get('name').take(), namespace: field.get('namespace').take() };
}

function portPlace(draft: Draft, release: Field): void {
  const spec = release.get('spec');
  const [name = '', own] = ['name', 'namespace'].map((key) => release.get(`metadata.${key}`).peek());
  const target = spec.get('targetNamespace').text();
  const releaseName = spec.get('releaseName').text() ?? shortened(target ? `${target}-${name}` : name);
  draft.set('releaseName', releaseName === name ? undefined : releaseName, spec.get('releaseName'));
  draft.set('targetNamespace', target, spec.get('targetNamespace'));
  const creates = spec.get('install.createNamespace').flag();
  if (target && target !== own && !creates) draft.set('createNamespace', false);

  const [storage, place] = [spec.get('storageNamespace').text() ?? own, target ?? own];
  if (storage === place) return;
  const [from, to] = [storage, place].map((namespace) => namespace ?? "the HelmRelease's namespace");
  const [outcome, blank] = storage && place ? [', so it', ''] : ['. If the two differ, it', FILL_IN];
  const command = copyOfRecord(releaseName, storage ?? 'NAMESPACE', place ?? 'NAMESPACE');
  draft.warn(
    `Flux keeps the release's record in ${from}, and a HelmChart looks for it in ${to}${outcome} would install afresh. ` +
      `Suspend the HelmRelease, and then copy the record${blank}:\n${command}`,
  );
}

/** Whether a remark has a command in which the user must fill in the release's namespace. */
export function lacksNamespace({ text }: { text: string }): boolean {
  return text.includes(FILL_IN);
}

function copyOfRecord(release: string, from: string, to: string): string {
  return [
    `kubectl get secrets -n ${from} -l owner=helm,name=${release} -o yaml`,
    "sed -E '/^    (namespace|uid|resourceVersion):/d'",
    `kubectl create -n ${to} -f -`,
  ].join(' | ');
}

/** Shortens a long release name as Flux does. */
function shortened(name: string): string {
  if (name.length <= MAX_RELEASE_NAME || name.includes('${')) return name;
  return `${name.slice(0, 40)}-${createHash('sha256').update(name).digest('hex').slice(0, 12)}`;
}

/** Whether the source names one version, digest or commit. */
function isPinned(draft: Draft): boolean {
  const [chart, version] = [draft.textOf('chart'), draft.textOf('version')];
  if (draft.has('git')) return /^[0-9a-f]{40}$/.test(draft.textOf('git', 'ref'));
  return EXACT_VERSION.test(version) || (chart + version).includes('sha256:');
}

function portInterval(draft: Draft, interval: Field): void {
  const text = interval.text() ?? '0s';
  if (text.includes('${') || parseDuration(text)) return draft.copy('interval', interval);
  if (!DURATION.test(text)) return draft.lose(interval, 'it is no duration, such as 10m');
  if (!/[1-9]/.test(text)) return;
  draft.set('interval', '24h', interval);
  draft.warn(`The interval of ${text} is cut to 24h, the longest that a HelmChart has.`, interval);
}

function portDrift(draft: Draft, detection: Field): void {
  const mode = detection.get('mode');
  const policy = DRIFT_POLICIES[mode.peek() ?? ''];
  if (!policy) return void ((mode.peek() ?? 'disabled') === 'disabled' && detection.skip());
  if (!draft.has('interval')) draft.set('interval', '10m');
  draft.set('driftPolicy', policy, mode.skip());

  const rules = detection
    .get('ignore')
    .items()
    .map((rule) => {
      // A selector that does not port is dropped. That is safe: the rule then ignores more drift, and repairs less.
      const plain = (key: string): string | undefined =>
        /^[\w.${}-]+$/.test(rule.get(`target.${key}`).peek() ?? '') ? rule.get(`target.${key}`).text() : undefined;
      const [kind, name] = [plain('kind'), plain('name')];
      if (kind) for (const key of ['group', 'version']) rule.get(`target.${key}`).skip();
      const isWhole = rule
        .get('paths')
        .items()
        .some((path) => !path.text());
      return { kind, name, paths: isWhole ? void rule.get('paths').skip() : rule.get('paths').take() };
    });
  draft.set('driftIgnore', rules, detection.get('ignore'));
}

function portPostRenderers(draft: Draft, postRenderers: Field): void {
  const ported = postRenderers.items().map((each) => ({
    kustomize: { patches: each.get('kustomize.patches').take(), images: each.get('kustomize.images').take() },
  }));
  draft.set('postRenderers', ported, postRenderers);
}

function portValuesFrom(draft: Draft, valuesFrom: Field): void {
  const entries = valuesFrom.items().map((entry) => {
    const [kind, name, key, targetPath, optional] = ['kind', 'name', 'valuesKey', 'targetPath', 'optional'].map(
      (each) => entry.get(each).take(),
    );
    if (!entry.get('literal').flag() && targetPath) {
      const text = `${entry.path}: Flux reads this entry as --set would, with types, commas and quotes. Here it is one string.`;
      draft.warn(text, entry);
    }
    return { kind, name, key, optional, targetPath, base: !targetPath || undefined };
  });
  draft.set('valuesFrom', entries, valuesFrom);
}
