import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { judge, type Consent, type Step } from '../../../../job-image/src/gate/rules.js';
import type { Existing, Holding } from '../../../../job-image/src/objects/data/dependents.js';
import { SEEDED } from '../../builders.js';
import { existing, ownedBy, RELEASE } from '../builders.js';

const KEEP = { annotations: { 'helm.sh/resource-policy': 'keep' } };
const HOOK = { annotations: { 'helm.sh/hook': 'pre-upgrade' } };
const NOTHING: Consent = new Map();

const [map, claim, set] = ['ConfigMap', 'PersistentVolumeClaim', 'StatefulSet'].map((kind) => existing(kind));
const [namespace, crd] = [existing('Namespace', 'apps'), existing('CustomResourceDefinition', 'widgets.example.test')];
const content = (kind: string, name = 'a', metadata = {}, more = {}) =>
  existing(kind, name, metadata, { isContent: true, ...more });
const record = (name: string, more = {}) => content('Secret', 'record', { labels: { owner: 'helm', name } }, more);
const leaving = ({ id, metadata }: Existing) => ({ leaving: new Map([[id, metadata]]) }) as Partial<Step>;
const holding = (object: Existing, ...dependents: Existing[]): Holding => ({
  object,
  dependents,
  isContainer: object === namespace || object === crd,
});

function fateOf(held: Holding, step: Partial<Step> = {}, consent: Consent = NOTHING): string {
  const plain = {
    leaving: new Map(),
    needed: [],
    neededNamespaces: [],
    hooks: new Set<string>(),
    protections: new Map(),
  };
  const whole: Step = { release: RELEASE, defaultDeletionPolicy: 'Uninstall', ...plain, ...step };
  return judge(held, whole, consent).keptBecause ?? 'deleted';
}

test.each<[string, Holding, Partial<Step>?]>([
  ['a claim', holding(claim)],
  ['a volume', holding(existing('PersistentVolume'))],
  ['a StatefulSet that owns a claim', holding(set, claim)],
  [
    'a claim that a pod owns under another name',
    holding(existing(claim.kind, 'data', { ownerReferences: [{ kind: 'Pod', name: 'web' }] })),
  ],
  ['a CRD with an object', holding(crd, content('Widget'))],
  ['a namespace with an object', holding(namespace, content('Secret'))],
  ["a namespace with another release's hook", holding(namespace, content('Job', 'a', HOOK))],
  ["a namespace with the release's own claim", holding(namespace, content(claim.kind)), leaving(claim)],
  ['a HelmChart that purges', holding(existing('HelmChart', 'a', {}, { deletionPolicy: 'Purge' }))],
  [
    "a HelmChart that purges by the admin's default",
    holding(existing('HelmChart')),
    { defaultDeletionPolicy: 'Purge' },
  ],
  ['a hook that is a claim', holding(existing(claim.kind, 'a', HOOK)), { hooks: new Set([claim.id]) }],
])('%s holds data, and goes only with an approval or with Purge', (_, held, step = {}) => {
  const approval = new Map([[held.object.id, new Set([held.object, ...held.dependents].map(({ id }) => id))]]);
  const fates = [NOTHING, approval, 'Purge' as const].map((consent) => fateOf(held, step, consent));
  expect(fates).toEqual(['Data', 'deleted', 'deleted']);
});

test.each<[string, Holding, Partial<Step>?]>([
  ['a Secret', holding(existing('Secret', 'a', ownedBy('web')))],
  ['an object that names no release', holding(map), leaving(map)],
  ['a StatefulSet that owns no claim', holding(set)],
  ["another group's claim", holding({ ...claim, apiVersion: 'example.test/v1' })],
  [
    "a pod's ephemeral claim",
    holding(existing(claim.kind, 'web-tmp', { ownerReferences: [{ kind: 'Pod', name: 'web' }] })),
  ],
  ['a CRD with no objects', holding(crd)],
  ['a CRD whose objects leave with it', holding(crd, content('Widget')), leaving(content('Widget'))],
  [
    'a namespace with what every namespace has',
    holding(
      namespace,
      content('ServiceAccount', 'default'),
      content('ConfigMap', 'kube-root-ca.crt'),
      content('Endpoints'),
    ),
  ],
  [
    'a namespace with what a leaving object owns',
    holding(namespace, content('Pod', 'a', { ownerReferences: [{ uid: set.metadata.uid }] })),
    leaving(set),
  ],
  ['a namespace with what is owned there', holding(namespace, content('Pod', 'a', {}, { isOwnedThere: true }))],
  [
    "a namespace with the release's hooks and record",
    holding(namespace, content('Job', 'a', HOOK), record('web')),
    { formerHooks: new Set([content('Job').id]) },
  ],
  [
    'a HelmChart that does not purge',
    holding(existing('HelmChart', 'a', {}, { deletionPolicy: 'Uninstall' })),
    { defaultDeletionPolicy: 'Purge' },
  ],
  ['an ordinary object whose dependents cannot be seen', { ...holding(map), unseen: 'forbidden' }],
])('%s is no data, and goes with no approval', (_, held, step = {}) => expect(fateOf(held, step)).toBe('deleted'));

const PROTECTED: [string, string, Holding, Partial<Step>?][] = [
  ['an object with the keep policy', 'Policy', holding(existing(claim.kind, 'a', KEEP))],
  ["another release's object", 'OtherRelease', holding(existing(map.kind, 'a', ownedBy('api')))],
  ["a namesake release's object", 'OtherRelease', holding(existing(map.kind, 'a', ownedBy('web', 'other')))],
  ["another release's record", 'OtherRelease', holding(record('api'))],
  ["a namesake release's record", 'OtherRelease', holding(record('web', { namespace: 'other' }))],
  ['what a failed revision names and never had', 'NoRelease', holding(map), { ...leaving(map), needsOwner: true }],
  ['what was there before a failed revision', 'Adopted', holding(map), { protections: new Map([[map.id, 'Adopted']]) }],
  ['a CRD that has moved to crds/', 'ShippedCrd', holding(crd), { protections: new Map([[crd.id, 'ShippedCrd']]) }],
  ['what the new revision has', 'Needed', holding(map), { needed: [map] }],
  ["the Job's namespace", 'Needed', holding(namespace), { neededNamespaces: ['apps'] }],
  ['a namespace with a kept object', 'HoldsKept', holding(namespace, content('Secret', 'a', KEEP))],
  ["a CRD with another release's object", 'HoldsKept', holding(crd, content('Widget', 'a', ownedBy('api')))],
  ['a StatefulSet that owns a kept claim', 'HoldsKept', holding(set, existing(claim.kind, 'a', KEEP))],
  ['a namespace that the new revision will use', 'HoldsKept', holding(namespace), { needed: [map] }],
  ['a CRD that the new revision will use', 'HoldsKept', holding(crd), { needed: [existing('Widget')] }],
  ['a namespace that the Job cannot look into', 'Unseen', { ...holding(namespace), unseen: 'forbidden' }],
  ['a CRD whose objects the Job cannot list', 'Unseen', { ...holding(crd), unseen: 'forbidden' }],
];

test.each(PROTECTED)('%s stays as %s, whatever was approved', (_, because, held, step = {}) => {
  const approval = new Map([[held.object.id, new Set([claim.id])]]);
  const fates = [NOTHING, approval, 'Purge' as const].map((consent) => fateOf(held, step, consent));
  expect(fates).toEqual([because, because, because]);
});

test.each<[string, object, Partial<Step>, string]>([
  ['an earlier hook', HOOK, {}, 'deleted'],
  [
    'an earlier hook with the keep policy',
    { annotations: { ...HOOK.annotations, ...KEEP.annotations } },
    {},
    'deleted',
  ],
  ["the release's own object", ownedBy('web'), {}, 'deleted'],
  ['an object that was made by hand', {}, {}, 'NoRelease'],
  ['the same under takeOwnership', {}, { takesOwnership: true }, 'deleted'],
  ['a kept one under takeOwnership', KEEP, { takesOwnership: true }, 'NoRelease'],
  ["another release's object", ownedBy('api'), { takesOwnership: true }, 'OtherRelease'],
])('when a hook has the name of %s', (_, metadata, step, fate) => {
  const secret = existing('Secret', 'a', metadata);
  expect(fateOf(holding(secret), { hooks: new Set([secret.id]), needed: [secret], ...step })).toBe(fate);
});

test('a hook that holds data and has the keep policy is never replaced', () => {
  const kept = existing(claim.kind, 'a', { annotations: { ...HOOK.annotations, ...KEEP.annotations } });
  expect(fateOf(holding(kept), { hooks: new Set([kept.id]) }, 'Purge')).toBe('Policy');
});

test("a hook never replaces the Job's namespace", () => {
  const step = { hooks: new Set([namespace.id]), neededNamespaces: ['apps'] };
  expect(fateOf(holding(existing('Namespace', 'apps', HOOK)), step, 'Purge')).toBe('Needed');
});

test('an approval lets an object go only if it names that object and every volume in it', () => {
  const names = fc.subarray(['a', 'b', 'c']);
  const property = fc.property(names, names, fc.boolean(), (present, approved, isNamed) => {
    const claims = present.map((name) => content(claim.kind, name));
    const consent = new Map([
      [isNamed ? namespace.id : crd.id, new Set(approved.map((name) => `${claim.kind}/${name}`))],
    ]);
    const goes = isNamed && present.every((name) => approved.includes(name));
    expect(fateOf(holding(namespace, content('Secret'), ...claims), {}, consent)).toBe(goes ? 'deleted' : 'Data');
  });
  fc.assert(property, SEEDED);
});
