/** Converts a k3s HelmChart or HelmChartConfig. The fields have the same names, but some defaults differ. */
import type { Field } from '../input/field.js';
import { Draft } from './draft.js';
import { forSet, typedWord, valueOfSet } from './parameters.js';

const SAME = [
  ...['chartContent', 'targetNamespace', 'timeout', 'takeOwnership', 'driver', 'serverSide', 'forceConflicts'],
  ...['authSecret', 'authPassCredentials', 'dockerRegistrySecret', 'repoCA', 'repoCAConfigMap'],
  ...['insecureSkipTLSVerify', 'plainHTTP', 'bootstrap', 'podSecurityContext', 'securityContext'],
  ...['failurePolicy', 'backOffLimit', 'createNamespace', 'valuesContent'],
];

export function fromK3s(object: Field): Draft {
  const kind = object.get('kind').peek();
  const draft = new Draft(object, { kind });
  const spec = object.get('spec');
  for (const key of ['chart', 'repo', 'version']) draft.set(key, spec.get(key).text(), spec.get(key));
  for (const key of SAME) draft.copy(key, spec.get(key));
  draft.copyValues(spec.get('values'));
  if (draft.has('valuesContent'))
    draft.warn('A Job gets valuesContent in a ConfigMap, so move any password to a Secret.', spec.get('valuesContent'));

  const secrets = spec.get('valuesSecrets').items();
  for (const unused of secrets.filter((each) => each.get('keys').items().length === 0))
    draft.warn(`${unused.path} is left out, since k3s reads nothing from a Secret with no keys.`, unused.skip());
  const used = secrets.filter((each) => each.get('keys').items().length > 0).map((each) => each.take());
  draft.set('valuesSecrets', used, spec.get('valuesSecrets'));
  if (kind === 'HelmChart') portChart(draft, spec);
  draft.loseUnread(spec);
  return draft;
}

/** Reads a `set` value as k3s does: no comma separates items, and only a whole value can be a boolean or null. */
function valueOf(text: string): unknown {
  const escaped = text.replace(/\\.|,/gs, (each) => (each === ',' ? '\\,' : each));
  return typedWord(text) === text ? valueOfSet(escaped, String) : forSet(typedWord(text));
}

function portChart(draft: Draft, spec: Field): void {
  const set = spec
    .get('set')
    .entries()
    .map(([key, field]) => [key, field.number() ?? valueOf(field.text() ?? '')] as const);
  if (set.length > 0) draft.set('set', Object.fromEntries(set), spec.get('set'));
  if (spec.get('helmVersion').peek() === 'v3') spec.get('helmVersion').skip();
  if (spec.get('jobImage').exists) draft.lose(spec.get('jobImage'), "an image for k3s does not take Helm's arguments");
  if (!draft.has('version') && !draft.has('chartContent') && !/:\/\/.*\.tgz$/.test(spec.get('chart').peek() ?? ''))
    draft.warn('There is no version, so the first upgrade takes the newest chart.');

  const defaults = { wait: false, createNamespace: false, backOffLimit: 1000, failurePolicy: 'reinstall' };
  for (const [key, value] of Object.entries(defaults)) if (!draft.has(key)) draft.set(key, value);
  if (!spec.get('failurePolicy').exists)
    draft.warn("k3s's default, `reinstall`, uninstalls the release after a failed upgrade. `retry` does not.");
}
