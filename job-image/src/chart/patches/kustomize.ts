/** Runs Kustomize over a manifest. The objects keep their order, and those that it does not change keep their text. */
import { isDeepStrictEqual } from 'node:util';
import { Failure } from '../../io/failure.js';
import type { Programs } from '../../io/programs.js';
import { withScratchFolder } from '../../io/scratch.js';
import { edited, manifestOf, objectsIn, type KubeObject, type ManifestObject } from '../../objects/manifest.js';
import { onlyNamed, withoutTidying } from './named.js';
import { exactBodyOf, objectFrom, printed } from './print.js';
import { StandIns } from './stand-ins.js';
import type { Step } from './steps.js';

const PROBE = 'helm.kubedex.com/probe';
const MAX_ERROR_LENGTH = 300;

type Changes = [ManifestObject, ManifestObject | undefined][];

export class Kustomize {
  readonly #programs: Programs;
  /** The release's. Kustomize would take an object that names none to be in `default`. */
  readonly #namespace: string;

  constructor(programs: Programs, namespace: string) {
    this.#programs = programs;
    this.#namespace = namespace;
  }

  async apply(manifest: string, steps: Step[]): Promise<string> {
    if (steps.length === 0) return manifest;
    // An object that a patch has deleted leaves a gap.
    const objects: (ManifestObject | undefined)[] = objectsIn(manifest);
    for (const step of steps) {
      const concerned = objects.filter((object): object is ManifestObject => !!object && step.mayConcern(object));
      const changes = await this.#changesBy(step, concerned).catch((error: Error) => {
        if (error instanceof Failure && error.reason) throw error;
        const cause = error.message.replace(/^error: (trouble configuring .*?\n`: )?/is, '').slice(0, MAX_ERROR_LENGTH);
        throw new Failure(`${step.field} cannot be applied: ${cause}`, 'PatchFailed');
      });
      for (const [before, after] of changes) objects[objects.indexOf(before)] = after;
    }
    return edited(manifest, () => objects.shift()?.yaml ?? '');
  }

  async #changesBy(step: Step, concerned: ManifestObject[]): Promise<Changes> {
    const changes: Changes = [];
    for (const batch of this.#withoutRepeats(concerned)) {
      const built = await this.#build(batch, step.kustomization);
      // A patch that deletes an object cannot also rename one.
      const successorOf = (object: ManifestObject, at: number): KubeObject | undefined =>
        built.length === batch.length ? built[at] : built.find((each) => this.#idOf(each) === this.#idOf(object));
      for (const [at, object] of batch.entries()) {
        const [before, successor] = [exactBodyOf(object), successorOf(object, at)];
        const after = successor && this.#resultOf(step, before, successor);
        if (!isDeepStrictEqual(before, after)) changes.push([object, after && objectFrom(after, object)]);
      }
    }
    if (changes.length === 0 && !(await this.#matches(step, concerned)))
      throw new Failure(`${step.field} matches none of the chart's objects`, 'PatchFailed');
    return changes;
  }

  #resultOf({ merged }: Step, before: KubeObject, built: KubeObject): KubeObject {
    const { namespace, ...metadata } = built.metadata;
    const written = Object.hasOwn(before.metadata, 'namespace') && { namespace: before.metadata.namespace };
    const wasFilledIn = !before.metadata.namespace && [this.#namespace, undefined].includes(namespace);
    const after = withoutTidying(before, wasFilledIn ? { ...built, metadata: { ...metadata, ...written } } : built);
    return (merged ? onlyNamed(before, after, merged) : after) as KubeObject;
  }

  /** Kustomize does not tell a target that selects nothing from a patch that has nothing left to do. */
  async #matches({ target }: Step, concerned: ManifestObject[]): Promise<boolean> {
    if (!target) return concerned.length > 0;
    const probe = { apiVersion: 'v1', kind: 'Any', metadata: { name: 'any', annotations: { [PROBE]: 'yes' } } };
    for (const batch of this.#withoutRepeats(concerned)) {
      const probed = await this.#build(batch, { patches: [{ patch: JSON.stringify(probe), target }] });
      if (probed.some(({ metadata }) => metadata.annotations?.[PROBE])) return true;
    }
    return false;
  }

  /** Kustomize gets each object as Helm would read it, since its own parser is stricter and types some words otherwise. */
  async #build(objects: ManifestObject[], kustomization: object): Promise<KubeObject[]> {
    const standIns = new StandIns();
    const texts = objects.map(exactBodyOf).map((body) => {
      const metadata = { ...body.metadata, namespace: body.metadata.namespace || this.#namespace };
      return printed(standIns.put({ ...body, metadata }));
    });
    const whole = { ...kustomization, resources: ['objects.yaml'], sortOptions: { order: 'fifo' } };
    const files: [string, string][] = [
      ['kustomization.yaml', JSON.stringify(whole)],
      ['objects.yaml', manifestOf(texts)],
    ];
    const output = await withScratchFolder(files, (folder) => this.#programs.read('kustomize', ['build', folder]));
    return objectsIn(output).map((object) => standIns.takeBack(exactBodyOf(object)));
  }

  /** Kustomize refuses to see one object twice, and a chart may have a hook once for installs and once for upgrades. */
  #withoutRepeats(objects: ManifestObject[]): ManifestObject[][] {
    const batches: ManifestObject[][] = [];
    const counts = new Map<string, number>();
    for (const object of objects) {
      const count = counts.get(this.#idOf(object)) ?? 0;
      counts.set(this.#idOf(object), count + 1);
      (batches[count] ??= []).push(object);
    }
    return batches;
  }

  #idOf({ apiVersion, kind, metadata }: KubeObject): string {
    return [apiVersion, kind, metadata.namespace || this.#namespace, metadata.name].join(' ');
  }
}
