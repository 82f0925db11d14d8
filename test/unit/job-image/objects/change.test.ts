import { expect, test } from '@jest/globals';
import { changeOf, dataLostIn } from '../../../../job-image/src/objects/change.js';
import { manifestOf, nameOf, objectsIn } from '../../../../job-image/src/objects/manifest.js';
import { amendedManifest, refusalOf, removalsIn } from '../../../../job-image/src/objects/review.js';
import { missedHooks, whyNotAdopted, whyNotRepeated } from '../../../../job-image/src/release/install-hooks.js';
import { an, aSurvey, history, ownedBy, RELEASE, stored } from '../builders.js';

const KEEP = { annotations: { 'helm.sh/resource-policy': 'keep' } };
const [map, claim, crd] = [an('ConfigMap'), an('PersistentVolumeClaim'), an('CustomResourceDefinition')];
const keptClaim = an('PersistentVolumeClaim', 'a', KEEP);
const change = (survey, rules = {}) => changeOf(aSurvey(survey), { release: RELEASE, shippedCrds: [], ...rules });

function inWords({ added, changed, removed, kept, adopted, replaced }) {
  return [
    ...added.map((object) => `${adopted.includes(object) ? 'adopt' : 'add'} ${object.kind}`),
    ...changed.map(({ after }) => `change ${after.kind}`),
    ...removed.map(({ kind }) => `remove ${kind}`),
    ...kept.map(({ because }) => `keep: ${because}`),
    ...replaced.map(({ kind }) => `replace ${kind}`),
  ].join(', ');
}

test.each([
  ['the same objects in another order', { stored: [map, claim], rendered: [claim, map] }, {}, ''],
  ['another spelling', { stored: [map], rendered: [{ ...map, yaml: `# note\n${map.yaml}` }] }, {}, ''],
  ['a new field', { stored: [map], rendered: [an('ConfigMap', 'a', { data: {} })] }, {}, 'change ConfigMap'],
  ['a rename', { stored: [map], rendered: [an('ConfigMap', 'b')] }, {}, 'add ConfigMap, remove ConfigMap'],
  ['an object that is held twice', { stored: [map, map] }, {}, 'remove ConfigMap'],
  [
    'an object that was deleted by hand',
    { stored: [map], rendered: [map], live: { [map.id]: null } },
    {},
    'add ConfigMap',
  ],
  ['dropping one that is gone', { stored: [claim], live: { [claim.id]: null } }, {}, ''],
  ['dropping one that is going', { stored: [claim], live: { [claim.id]: { deletionTimestamp: 'x' } } }, {}, ''],
  ['keep on the live object', { stored: [claim], live: { [claim.id]: KEEP } }, {}, 'keep: Policy'],
  ['keep in the manifest alone', { stored: [keptClaim] }, {}, 'remove PersistentVolumeClaim'],
  ['an uninstall, with keep in the manifest', { stored: [keptClaim] }, { isUninstall: true }, 'keep: Policy'],
  [
    'an uninstall, with keep on the live object',
    { stored: [map], live: { [map.id]: KEEP } },
    { isUninstall: true },
    'remove ConfigMap',
  ],
  ["another release's object", { stored: [map], live: { [map.id]: ownedBy('api') } }, {}, 'keep: OtherRelease'],
  ["a namesake release's", { stored: [map], live: { [map.id]: ownedBy('web', 'other') } }, {}, 'keep: OtherRelease'],
  ['an object that names no release', { stored: [map], live: { [map.id]: {} } }, {}, 'remove ConfigMap'],
  [
    'a CRD that has moved to crds/',
    { stored: [crd, map] },
    { shippedCrds: ['a'] },
    'remove ConfigMap, keep: ShippedCrd',
  ],
  ['a CRD that is dropped', { stored: [crd] }, { shippedCrds: ['b'] }, 'remove CustomResourceDefinition'],
  ['a step that keeps data', { stored: [claim, map] }, { keepsData: true }, 'remove ConfigMap, keep: Data'],
  ['an object that was left behind', { rendered: [map], live: { [map.id]: ownedBy('web') } }, {}, 'adopt ConfigMap'],
  ["adding another release's object", { rendered: [map], live: { [map.id]: ownedBy('api') } }, {}, 'add ConfigMap'],
  ['a new hook', { hooks: [claim] }, {}, ''],
  [
    'hooks that exist',
    { hooks: [claim, map, crd], live: { [claim.id]: {}, [map.id]: {}, [crd.id]: {} } },
    {},
    'replace PersistentVolumeClaim',
  ],
])('the Change for %s', (_, survey, rules, expected) => expect(inWords(change(survey, rules))).toBe(expected));

const statefulSet = (whenDeleted) =>
  an('StatefulSet', 'a', { spec: { persistentVolumeClaimRetentionPolicy: { whenDeleted } } });

test.each([
  ['a claim', claim, true],
  ['a volume', an('PersistentVolume'), true],
  ['a CRD', crd, true],
  ['a namespace', an('Namespace'), true],
  ['a StatefulSet that takes its claims along', statefulSet('Delete'), true],
  ['a StatefulSet that leaves them', statefulSet('Retain'), false],
  ["another group's Namespace", { ...an('Namespace'), apiVersion: 'servicebus.example.test/v1' }, false],
  ['a Secret', an('Secret'), false],
])('whether removing %s loses data', (_, object, expected) => {
  expect(dataLostIn(change({ stored: [object] }))).toEqual(expected ? [object] : []);
});

const many = Array.from({ length: 100 }, (_, index) => an('Namespace', `n${index}`));
const approved = removalsIn(change({ stored: [claim, crd] }));

test.each([
  ['no data', [map], 'none', undefined],
  ['data, at an edit', [claim], 'any', undefined],
  [
    'data, unasked',
    [map, claim],
    'none',
    'The upgrade would delete PersistentVolumeClaim a, and nobody has asked for that',
  ],
  ['less than was approved', [claim], approved, undefined],
  ['very many objects that were approved', many, removalsIn(change({ stored: many })), undefined],
  ['what was approved', [crd, map, claim], approved, undefined],
  ['more than was approved', [claim, crd, an('Namespace')], approved, expect.stringContaining('not what was approved')],
])('the review of a change that deletes %s', (_, objects, allowed, message) => {
  expect(refusalOf(change({ stored: objects }), allowed)?.message).toEqual(message);
});

test.each([
  ['nothing to spare', { stored: [claim, keptClaim], live: { [claim.id]: KEEP } }, false, undefined],
  ['an object to spare, held twice', { stored: [claim, map, keptClaim] }, false, ['ConfigMap a']],
  ['an upgrade that adopts', { rendered: [crd], live: { [crd.id]: ownedBy('web') } }, false, undefined],
  [
    'a rollback that adopts',
    { stored: [map], rendered: [crd], live: { [crd.id]: ownedBy('web') } },
    true,
    ['ConfigMap a', 'CustomResourceDefinition a'],
  ],
])('the manifest that Helm is shown for %s', (_, survey, adopts, names) => {
  const { stored: objects = [] } = survey as { stored? };
  const manifest = manifestOf(objects.map(({ yaml }) => yaml));
  const asRead = objectsIn(manifest).map((object) => ({ ...object, id: `${object.kind}/a` }));
  const amended = amendedManifest(manifest, asRead, change(survey, { keepsData: true }), adopts);
  expect(amended && objectsIn(amended).map(nameOf)).toEqual(names);
});

test.each([
  ['a failed install', 'failed:a1', 't1', ['post-install'], 1],
  ['a failed install whose hook runs at upgrades too', 'failed:a1', 't1', ['pre-install', 'pre-upgrade'], 0],
  [
    'a failed install whose hook runs at another point of an upgrade',
    'failed:a1',
    't1',
    ['pre-install', 'post-upgrade'],
    1,
  ],
  ['a failed install with only a test', 'failed:a1', 't1', ['test'], 0],
  ['a failed upgrade', 'superseded:a1 failed:a2', 't2', ['post-install'], 0],
  ['an install that worked', 'deployed:a1', 't1', ['post-install'], 0],
])('the hooks that are missed after %s', (_, text, last_deployed, events, count) => {
  const base = stored(history(text)[0], { info: { first_deployed: 't1', last_deployed }, hooks: [{ events }] });
  expect(missedHooks(base)).toHaveLength(count);
});

const deleted = (policy) => an('Job', 'a', { annotations: { 'helm.sh/hook-delete-policy': policy } });

test.each([
  ['a Job', an('Job'), true, undefined],
  ['a Secret that was never made', an('Secret'), false, undefined],
  ['a Secret', an('Secret'), true, 'that would replace Secret a'],
  ['a claim', claim, true, 'that would replace PersistentVolumeClaim a'],
  ['a Job that Helm replaces', deleted('hook-succeeded, before-hook-creation'), true, undefined],
  ['a Job that Helm does not replace', deleted('hook-succeeded'), true, expect.stringContaining('Job a exists')],
])('what keeps an install hook from running again, if it is %s', (_, hook, exists, why) => {
  expect(whyNotRepeated([hook], aSurvey({ stored: exists ? [hook] : [] }).live)).toEqual(why);
});

test.each([
  [{ a: 1, env: [{ name: 'A', value: '2' }], b: 'new' }, true],
  [{ a: 1, env: [{ name: 'A', value: '1' }], b: { c: 'new' } }, true],
  [{ env: [{ name: 'A', value: '1' }] }, false],
  [{ a: 1, env: [] }, false],
  [{ a: 1, env: [{ name: 'B', value: '1' }] }, false],
])('whether a client-side install can turn an object into %j', (spec, can) => {
  const before = an('Pod', 'a', { spec: { a: 1, env: [{ name: 'A', value: '1' }] } });
  expect(!whyNotAdopted(change({ stored: [before], rendered: [an('Pod', 'a', { spec })] }))).toBe(can);
});
