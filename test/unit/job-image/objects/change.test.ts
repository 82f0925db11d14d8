import { expect, test } from '@jest/globals';
import { changedIn, droppedIn } from '../../../../job-image/src/objects/change.js';
import { an, aSurvey } from '../builders.js';

const [map, claim] = [an('ConfigMap'), an('PersistentVolumeClaim')];
const edited = an('ConfigMap', 'a', { data: {} });

test.each([
  ['the same objects in another order', { stored: [map, claim], rendered: [claim, map] }, []],
  ['another spelling', { stored: [map], rendered: [{ ...map, yaml: `# note\n${map.yaml}` }] }, []],
  ['a new field', { stored: [map], rendered: [edited] }, ['change ConfigMap/a']],
  ['a rename', { stored: [map], rendered: [an('ConfigMap', 'b')] }, ['drop ConfigMap/a']],
  ['an object that is held twice', { stored: [map, map] }, ['drop ConfigMap/a']],
  ['an object that was deleted by hand', { stored: [map], rendered: [edited], live: { [map.id]: null } }, []],
  ['dropping one that is gone', { stored: [claim], live: { [claim.id]: null } }, []],
  ['dropping one that is going', { stored: [claim], live: { [claim.id]: { deletionTimestamp: 'x' } } }, []],
  ['a new hook', { hooks: [claim] }, []],
])('what an upgrade changes and drops with %s', (_, objects, expected) => {
  const survey = aSurvey(objects);
  expect([
    ...changedIn(survey).map(({ after }) => `change ${after.id}`),
    ...droppedIn(survey).map(({ id }) => `drop ${id}`),
  ]).toEqual(expected);
});
