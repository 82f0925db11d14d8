import { expect, test } from '@jest/globals';
import { objectsIn } from '../../../../../job-image/src/objects/manifest.js';
import { stepsOf } from '../../../../../job-image/src/chart/patches/steps.js';

test.each([
  ['image: busybox:1', true],
  ['image: &own busybox', true],
  ['name: &own busybox:1\n  image: *own', true],
  ['"image":\n    \'busybox@sha256:0\'', true],
  ['image: busybox-extras', false],
])('an image rule for busybox, and an object with %j', (field, isConcerned) => {
  const [step] = stepsOf({ postRenderers: [{ kustomize: { images: [{ name: 'busybox', newTag: '2' }] } }] });
  const [object] = objectsIn(`apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  ${field}\n`);
  expect(step.mayConcern(object)).toBe(isConcerned);
});
