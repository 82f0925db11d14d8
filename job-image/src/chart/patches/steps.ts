/** `postRenderers` and `commonMetadata` as runs of Kustomize: one for each entry, so that a failure can name it. It is pure. */
import type { PatchFields } from '../../../../src/api/runner.js';
import { Failure } from '../../io/failure.js';
import { bodyOf, CRD, objectsIn, type ManifestObject } from '../../objects/manifest.js';
import { readYaml } from '../../objects/yaml.js';

type Kustomize = NonNullable<NonNullable<PatchFields['postRenderers']>[number]['kustomize']>;
type Patch = NonNullable<Kustomize['patches']>[number];

export interface Step {
  field: string;
  kustomization: object;
  /** False for an object that the step cannot change. Kustomize is slow, and a chart's CRDs can be large. */
  mayConcern: (object: ManifestObject) => boolean;
  /** Whether it is an error if no object is concerned. */
  mustMatch: boolean;
  target?: Patch['target'];
}

export function stepsOf({ postRenderers = [], commonMetadata = {} }: PatchFields): Step[] {
  const steps = postRenderers.flatMap(({ kustomize: { patches = [], images = [] } = {} }, index) => {
    const field = `spec.postRenderers[${index}].kustomize`;
    return [
      ...patches.map((patch, at) => patchStep(`${field}.patches[${at}]`, patch)),
      ...images.map((image, at) => imageStep(`${field}.images[${at}]`, image)),
    ];
  });
  const { labels, annotations } = commonMetadata;
  // Not `commonLabels` and `commonAnnotations`, which would also change selectors and restart pods.
  const transformers = [
    ...transformer('LabelTransformer', 'labels', labels),
    ...transformer('AnnotationsTransformer', 'annotations', annotations),
  ];
  const common = { field: 'spec.commonMetadata', kustomization: { transformers }, mayConcern: () => true };
  return transformers.length > 0 ? [...steps, { ...common, mustMatch: false }] : steps;
}

function patchStep(field: string, { patch, target }: Patch): Step {
  // Kustomize takes whatever starts with a bracket for JSON.
  const text = patch.trimStart().startsWith('[') ? JSON.stringify(readYaml(patch)) : patch;
  const step = { field, kustomization: { patches: [{ patch: text, target }] }, mustMatch: true, target };
  if (target) {
    const isPlainKind = /^\w+$/.test(target.kind ?? '');
    return { ...step, mayConcern: ({ kind }) => !isPlainKind || kind === target.kind };
  }
  const named = objectsIn(patch);
  if (named.length === 0)
    throw new Failure(`${field} needs a target, or else an apiVersion, a kind and a name`, 'PatchFailed');
  return {
    ...step,
    mayConcern: ({ kind, metadata }) =>
      named.some((each) => each.kind === kind && each.metadata.name === metadata.name),
  };
}

function imageStep(field: string, image: NonNullable<Kustomize['images']>[number]): Step {
  // Kustomize takes the name for a regular expression, which the whole image must match.
  const name = /^[\w./:-]+$/.test(image.name) ? image.name : '.*';
  const mention = new RegExp(String.raw`"image":"${name}(?![\w./-])`);
  const mayConcern = (object: ManifestObject): boolean =>
    object.kind !== CRD && object.yaml.includes('image') && mention.test(JSON.stringify(bodyOf(object)));
  return { field, kustomization: { images: [image] }, mayConcern, mustMatch: true };
}

function transformer(kind: string, key: string, pairs: Record<string, string> = {}): string[] {
  const fieldSpecs = [{ path: `metadata/${key}`, create: true }];
  const config = { apiVersion: 'builtin', kind, metadata: { name: key }, [key]: pairs, fieldSpecs };
  return Object.keys(pairs).length > 0 ? [JSON.stringify(config)] : [];
}
