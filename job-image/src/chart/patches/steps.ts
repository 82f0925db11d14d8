/** `postRenderers` as runs of Kustomize: one for each entry, so that a failure can name it. It is pure. */
import type { PatchFields } from '../../../../src/api/runner/request.js';
import { readYaml } from '../../../../src/api/syntax/yaml.js';
import { Failure } from '../../io/failure.js';
import { bodyOf, CRD, groupOf, objectsIn, type ManifestObject } from '../../objects/manifest.js';

type Kustomize = NonNullable<NonNullable<PatchFields['postRenderers']>[number]['kustomize']>;
type Patch = NonNullable<Kustomize['patches']>[number];

export interface Step {
  field: string;
  kustomization: object;
  /** False for an object that the step cannot change. Kustomize is slow, and a chart's CRDs can be large. */
  mayConcern: (object: ManifestObject) => boolean;
  target?: Patch['target'];
  /** If it is a merge patch. */
  merged?: unknown;
}

/** `namespace` is the release's, in which is whatever names none. */
export function stepsOf({ postRenderers = [] }: PatchFields, namespace: string): Step[] {
  return postRenderers.flatMap(({ kustomize: { patches = [], images = [] } = {} }, index) => {
    const field = `spec.postRenderers[${index}].kustomize`;
    return [
      ...patches.flatMap((patch, at) => patchSteps(`${field}.patches[${at}]`, patch, namespace)),
      ...images.map((image, at) => imageStep(`${field}.images[${at}]`, image)),
    ];
  });
}

function patchSteps(field: string, { patch, target }: Patch, namespace: string): Step[] {
  if (target) return [targetedStep(field, patch, target)];
  const named = objectsIn(patch);
  if (named.length === 0)
    throw new Failure(`${field} needs a target, or else an apiVersion, a kind and a name`, 'PatchFailed');
  const idOf = (object: ManifestObject): string =>
    [groupOf(object), object.kind, object.metadata.namespace || namespace, object.metadata.name].join(' ');
  return named.map((each) => ({
    field,
    kustomization: { patches: [{ patch: each.yaml, target: { kind: each.kind } }] },
    mayConcern: (object) => idOf(object) === idOf(each),
    merged: bodyOf(each),
  }));
}

function targetedStep(field: string, patch: string, target: NonNullable<Patch['target']>): Step {
  const content = readYaml(patch);
  const operations = Array.isArray(content) ? (content as ({ path?: unknown } | null)[]) : undefined;
  // Kustomize takes whatever starts with a bracket for JSON.
  const text = patch.trimStart().startsWith('[') ? JSON.stringify(content) : patch;
  // The references to an object follow its name, if Kustomize sees both.
  const mayRename = operations?.some((each) => /^\/metadata(\/name(space)?)?$/.test(String(each?.path)));
  const isOfKind = (kind: string): boolean => !/^\w+$/.test(target.kind ?? '') || kind === target.kind;
  return {
    field,
    kustomization: { patches: [{ patch: text, target }] },
    mayConcern: ({ kind }) => isOfKind(kind) || (!!mayRename && kind !== CRD),
    target,
    merged: operations ? undefined : content,
  };
}

function imageStep(field: string, image: NonNullable<Kustomize['images']>[number]): Step {
  // Kustomize takes the name for a regular expression, which the whole image must match.
  const name = /^[\w./:-]+$/.test(image.name) ? image.name : '.*';
  const mention = new RegExp(String.raw`"image":"${name}(?![\w./-])`);
  const mayConcern = (object: ManifestObject): boolean =>
    object.kind !== CRD && object.yaml.includes('image') && mention.test(JSON.stringify(bodyOf(object)));
  return { field, kustomization: { images: [image] }, mayConcern };
}
