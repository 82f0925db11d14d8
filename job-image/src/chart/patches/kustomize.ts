/** Runs Kustomize over a manifest. The objects keep their order, and those that it does not change keep their text. */
import { isDeepStrictEqual } from 'node:util';
import { Failure } from '../../io/failure.js';
import type { Programs } from '../../io/programs.js';
import { withScratchFolder } from '../../io/scratch.js';
import { bodyOf, edited, manifestOf, objectsIn, type ManifestObject } from '../../objects/manifest.js';
import type { Step } from './steps.js';

const PROBE = 'helm.kubedex.com/probe';
const MAX_ERROR_LENGTH = 300;

export async function kustomized(programs: Programs, manifest: string, steps: Step[]): Promise<string> {
  if (steps.length === 0) return manifest;
  // An object that a patch has deleted leaves a gap.
  const objects: (ManifestObject | undefined)[] = objectsIn(manifest);
  for (const step of steps) {
    const concerned = objects.filter((object): object is ManifestObject => !!object && step.mayConcern(object));
    const changes = await changesBy(programs, step, concerned).catch((error: Error) => {
      if (error instanceof Failure && error.reason) throw error;
      const cause = error.message.replace(/^error: (trouble configuring .*?\n`: )?/is, '').slice(0, MAX_ERROR_LENGTH);
      throw new Failure(`${step.field} cannot be applied: ${cause}`, 'PatchFailed');
    });
    for (const [before, after] of changes) objects[objects.indexOf(before)] = after;
  }
  return edited(manifest, () => objects.shift()?.yaml ?? '');
}

type Changes = [ManifestObject, ManifestObject | undefined][];

async function changesBy(programs: Programs, step: Step, concerned: ManifestObject[]): Promise<Changes> {
  const changes: Changes = [];
  for (const batch of withoutRepeats(concerned)) {
    const built = await build(programs, batch, step.kustomization);
    // A patch that deletes an object cannot also rename one.
    const successorOf = (object: ManifestObject, at: number): ManifestObject | undefined =>
      built.length === batch.length ? built[at] : built.find((each) => idOf(each) === idOf(object));
    for (const [at, before] of batch.entries()) {
      const after = successorOf(before, at);
      if (!after || !isDeepStrictEqual(bodyOf(before), bodyOf(after))) changes.push([before, after]);
    }
  }
  if (step.mustMatch && changes.length === 0 && !(await matches(programs, step, concerned)))
    throw new Failure(`${step.field} matches none of the chart's objects`, 'PatchFailed');
  return changes;
}

/** Kustomize does not tell a target that selects nothing from a patch that has nothing left to do. */
async function matches(programs: Programs, { target }: Step, concerned: ManifestObject[]): Promise<boolean> {
  if (!target) return concerned.length > 0;
  const probe = { apiVersion: 'v1', kind: 'Any', metadata: { name: 'any', annotations: { [PROBE]: 'yes' } } };
  for (const batch of withoutRepeats(concerned)) {
    const probed = await build(programs, batch, { patches: [{ patch: JSON.stringify(probe), target }] });
    if (probed.some(({ metadata }) => metadata.annotations?.[PROBE])) return true;
  }
  return false;
}

async function build(programs: Programs, objects: ManifestObject[], kustomization: object): Promise<ManifestObject[]> {
  const whole = { ...kustomization, resources: ['objects.yaml'], sortOptions: { order: 'fifo' } };
  const files: [string, string][] = [
    ['kustomization.yaml', JSON.stringify(whole)],
    ['objects.yaml', manifestOf(objects.map(({ yaml }) => yaml))],
  ];
  return objectsIn(await withScratchFolder(files, (folder) => programs.read('kustomize', ['build', folder])));
}

/** Kustomize refuses to see one object twice, and a chart may have a hook once for installs and once for upgrades. */
function withoutRepeats(objects: ManifestObject[]): ManifestObject[][] {
  const batches: ManifestObject[][] = [];
  const counts = new Map<string, number>();
  for (const object of objects) {
    const count = counts.get(idOf(object)) ?? 0;
    counts.set(idOf(object), count + 1);
    (batches[count] ??= []).push(object);
  }
  return batches;
}

function idOf({ apiVersion, kind, metadata }: ManifestObject): string {
  return [apiVersion, kind, metadata.namespace || 'default', metadata.name].join(' ');
}
