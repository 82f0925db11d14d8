/** `postRenderers` and `commonMetadata`. Kustomize applies them in the Job; this finds what could never work. */
import { isMap, isSeq, parseAllDocuments } from 'yaml';
import { FOLDER, type PatchFields } from '../../api/runner/request.js';
import type { Spec } from '../../api/spec/spec.js';
import { mounted, type ContainerInputs } from '../container-inputs.js';
import { canonicalJson } from '../digest.js';
import { checkNestingOf } from '../values/check.js';
import { SPEC, type Field } from './field.js';
import { checkSize, InvalidInput, type Check } from './invalid.js';

const MAX_PATCHES_BYTES = 100_000;
const PATCHES_FILE = `${FOLDER.files}/patches.json`;

/** Undefined if they would change nothing. */
export function patchesOf({
  postRenderers = [],
  commonMetadata: { labels, annotations } = {},
}: Spec): PatchFields | undefined {
  const patches = postRenderers.some(({ kustomize }) => kustomize?.patches?.length || kustomize?.images?.length);
  const hasMetadata = Object.keys({ ...labels, ...annotations }).length > 0;
  if (!patches && !hasMetadata) return undefined;
  return { ...(patches && { postRenderers }), ...(hasMetadata && { commonMetadata: { labels, annotations } }) };
}

/** Throws InvalidInput for a patch that is malformed. */
export function patchInputs(spec: Spec): Partial<ContainerInputs> & { path?: string } {
  const patches = patchesOf(spec);
  if (!patches) return {};
  const json = canonicalJson(patches);
  const both = SPEC.at('postRenderers').called('spec.postRenderers and spec.commonMetadata');
  checkSize(both, Buffer.byteLength(json), MAX_PATCHES_BYTES);
  for (const check of patchChecks(spec)) check();
  return { ...mounted(PATCHES_FILE, json), path: PATCHES_FILE };
}

export function patchChecks({ postRenderers = [] }: Spec): Check[] {
  return postRenderers.flatMap(({ kustomize }, renderer) =>
    (kustomize?.patches ?? []).map(({ patch, target }, index) => () => {
      checkPatch(SPEC.at('postRenderers', renderer, 'kustomize', 'patches', index), patch, !!target);
    }),
  );
}

function checkPatch(field: Field, patch: string, hasTarget: boolean): void {
  const refuse = (cause: string): never => {
    throw new InvalidInput('InvalidSpec', field, cause);
  };
  checkNestingOf(field, patch);
  const documents = parseAllDocuments(patch, { uniqueKeys: false });
  // Kustomize takes a value that goes on with too little indentation, so that is left to it.
  const error = documents.flatMap(({ errors }) => errors).find(({ code }) => code !== 'BAD_INDENT');
  if (error) refuse(`line ${error.linePos?.[0].line} of the patch is not YAML (${error.code})`);
  const contents = documents[0]?.contents;
  if (!isMap(contents) && !isSeq(contents)) refuse('the patch must be a part of an object, or a list of operations');
  if (isSeq(contents) && !hasTarget) refuse('a JSON Patch needs a target');
}
