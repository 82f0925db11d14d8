/** What other people put into the chart's parts: an object of a CRD, one in the Namespace, and a claim of the keeper. */
import { eventually } from '../../support/wait.js';
import type { Dice } from './dice.js';
import { ANNEX, KEEPER } from './family.js';
import type { LiveObject } from './objects.js';
import { CLAIM_SPEC, labelsOfHeldClaim } from './parts.js';
import type { DataObject } from './snapshot.js';
import type { Json } from './stage.js';
import type { World } from './world.js';

const NAME = 'guest';

export class Guests {
  /** All that were ever made, apart from claims, which the stage watches. */
  private readonly made: (DataObject & { path: string })[] = [];

  constructor(
    private readonly world: World,
    private readonly dice: Dice,
  ) {}

  /** Fills some of the parts that are empty, and returns the names of the new objects. */
  async moveIn() {
    const { objects, data } = this.world.snapshot;
    const canHold = ({ collection, part }: LiveObject) =>
      collection === 'customresourcedefinitions' || part === ANNEX || part === KEEPER;
    const chosen = objects.filter(
      (each) => canHold(each) && !data.some(({ holder }) => holder === each.part) && this.dice.chance(0.7),
    );
    const arrived = await Promise.all(chosen.map((each) => this.fill(each)));
    data.push(...arrived);
    return arrived.map(({ name }) => name);
  }

  async count() {
    const found = await Promise.all(this.made.map(({ path }) => this.world.stage.find(path)));
    const present = this.made.filter(({ uid }, index) => found[index]?.metadata.uid === uid);
    return { present, gone: this.made.filter((each) => !present.includes(each)) };
  }

  private async fill({ part, body }: LiveObject): Promise<DataObject> {
    if (part === KEEPER) return this.claimFor(body);
    const { stage } = this.world;
    const { group, names } = body.spec;
    const [apiVersion, kind, path] =
      part === ANNEX
        ? ['v1', 'ConfigMap', `/api/v1/namespaces/${body.metadata.name}/configmaps`]
        : [`${group}/v1`, names.kind, `/apis/${group}/v1/namespaces/${stage.namespace.name}/${names.plural}`];
    // A new CRD is not served at once.
    const { metadata } = await eventually(() => stage.post(path, { apiVersion, kind, metadata: { name: NAME } }));
    const guest = { uid: metadata.uid, name: `${kind} ${NAME}`, holder: part, path: `${path}/${NAME}` };
    this.made.push(guest);
    return guest;
  }

  private async claimFor({ metadata: keeper }: Json): Promise<DataObject> {
    const { stage } = this.world;
    const name = `${keeper.name}-${NAME}`;
    const ownerReferences = [{ apiVersion: 'v1', kind: 'ConfigMap', name: keeper.name, uid: keeper.uid }];
    const metadata = { name, labels: labelsOfHeldClaim(this.world, KEEPER), ownerReferences };
    const { uid } = (await stage.create('persistentvolumeclaims', { metadata, spec: CLAIM_SPEC })).metadata;
    return { uid, name: `PersistentVolumeClaim ${name}`, holder: KEEPER };
  }
}
