/** Carries out the rule on data for one step. Every deletion goes through here, whether Helm or the runner wants it. */
import type { Log } from '../io/log.js';
import { disownClaims } from '../objects/data/claims.js';
import { Dependents, type Holding } from '../objects/data/dependents.js';
import { isStatefulSet } from '../objects/data/stateful-sets.js';
import { isServed, type Addressed, type Cluster, type Served } from '../objects/live.js';
import { namesOf } from '../objects/manifest.js';
import type { Escort } from './escort.js';
import {
  isAnothers,
  whyNotRecreated,
  type KeptBecause,
  isVolume,
  judge,
  staysForItsDependents,
  whyProtected,
  type Consent,
  type Step,
  type Verdict,
} from './rules.js';
import { describeData, describeKept, type Kept } from './words.js';

export interface Terms {
  /** Without it, no data is deleted. */
  consent?: Consent;
  /** The objects as their manifests name them, for messages. */
  known?: Addressed[];
  /** For a step that makes a revision. */
  escort?: Escort;
  /** For an uninstall: a StatefulSet goes, and its claims stay. */
  disownsClaims?: boolean;
  /** It is awaited before Helm's first deletion of an object that is no hook, and may refuse it by throwing. */
  beforeDeleting?: () => Promise<void>;
  /** It is awaited before each request about a hook. */
  beforeHook?: () => Promise<void>;
}

export class Guard {
  readonly step: Step;
  readonly terms: Terms;
  /** By id. */
  readonly deleted = new Map<string, Verdict>();
  readonly kept = new Map<string, Kept>();
  readonly #cluster: Cluster;
  readonly #log: Log;
  readonly #dependents: Dependents;
  readonly #known: Map<string, Addressed>;
  /** The hooks that this step has created. They hold nothing that was there before. */
  readonly #created = new Set<string>();

  constructor({ cluster, log }: { cluster: Cluster; log: Log }, step: Step, terms: Terms = {}) {
    this.step = step;
    this.terms = terms;
    this.#cluster = cluster;
    this.#log = log;
    this.#dependents = new Dependents(
      cluster,
      [...step.leaving.values()].map(({ uid }) => uid),
      step.neededAndOwned ?? [],
    );
    this.#known = new Map(terms.known?.map((object) => [object.id, object]));
  }

  /** Undefined if the object is gone, or on its way. */
  async judge(target: Addressed): Promise<Verdict | undefined> {
    const holding = await this.#holdingOf(target);
    return (
      holding && judge(holding, this.step, this.#created.has(target.id) ? 'Purge' : (this.terms.consent ?? new Map()))
    );
  }

  async whyNotRecreated(target: Addressed, leavesDependents: boolean): Promise<KeptBecause | undefined> {
    const holding = await this.#holdingOf(target);
    return holding && whyNotRecreated(holding, this.step, leavesDependents);
  }

  /** Deletes the object if the rule allows that. Returns false if it is left in place. */
  async remove(target: Served<Addressed>): Promise<boolean> {
    let verdict = await this.judge(target);
    if (verdict && this.terms.disownsClaims && isStatefulSet(target) && staysForItsDependents(verdict)) {
      await this.#log.tryTo('keep the claims of a StatefulSet', disownClaims(this.#cluster, target));
      this.noteWrite();
      verdict = await this.judge(target);
    }
    if (verdict?.keptBecause) this.kept.set(target.id, verdict);
    if (!verdict || verdict.keptBecause) return !verdict;
    await this.#cluster.api.delete(target.path, verdict.object.metadata.uid);
    this.kept.delete(target.id);
    if (!this.#created.has(target.id)) this.deleted.set(target.id, verdict);
    return true;
  }

  /** For a hook that is written without being deleted first. Returns false if its name is someone else's. */
  async mayOverwrite(hook: Served<Addressed>): Promise<boolean> {
    const verdict = await this.judge(hook);
    if (!verdict || !isAnothers(verdict)) return true;
    this.kept.set(hook.id, verdict);
    return false;
  }

  /** Last to first, as Helm does, so that a namespace or a CRD comes after what is in it. */
  async removeAll(objects: Addressed[]): Promise<void> {
    for (const object of objects.filter(isServed).reverse()) await this.remove(object);
  }

  /** For a write that makes Kubernetes delete these claims. Returns whether it may go ahead. */
  mayLose(claims: Served<Addressed>[]): boolean {
    const { consent } = this.terms;
    return claims.every((claim) => !whyProtected(claim, this.step) && (consent === 'Purge' || consent?.has(claim.id)));
  }

  noteSizeKept(set: Addressed, claims: Addressed[]): void {
    this.kept.set(set.id, { object: this.#known.get(set.id) ?? set, keptBecause: 'Scale', detail: namesOf(claims) });
  }

  noteLoss(claims: Served<Addressed>[]): void {
    for (const object of claims) this.deleted.set(object.id, { object, data: [object] });
  }

  /** `created` is the id of an object that the write has brought into being. */
  noteWrite(created?: string): void {
    this.#dependents.forget();
    if (created && this.step.hooks.has(created)) this.#created.add(created);
  }

  /** Tells of the data that was deleted, and of the objects that were left, apart from those that `isToldElsewhere`. */
  report(isToldElsewhere: (kept: Kept) => boolean = () => false): void {
    const lost = [...this.deleted.values()].filter(({ data }) => data.length > 0);
    // A claim that went with its owner is named there.
    const isAlong = ({ object }: Verdict): boolean =>
      isVolume(object) &&
      lost.some((other) => other.object !== object && other.data.some(({ id }) => id === object.id));
    const named = lost.filter((each) => !isAlong(each));
    if (named.length > 0) this.#log.warn('DataDeleted', `Deleted ${named.map(describeData).join(', ')}.`);
    // Whoever has set that policy expects no less.
    const kept = [...this.kept.values()].filter((each) => each.keptBecause !== 'Policy' && !isToldElsewhere(each));
    if (kept.length > 0) this.#log.warn('ObjectKept', kept.map(describeKept).join(' '));
  }

  async #holdingOf(target: Addressed): Promise<Holding | undefined> {
    if (!isServed(target)) return undefined;
    const live = await this.#cluster.api.findMetadata(target.path);
    if (!live || live.deletionTimestamp) return undefined;
    // Messages and approvals name an object as its manifest does, which may be without a namespace.
    const { apiVersion, kind, id, namespace, path } = target;
    const metadata = { ...live, namespace: (this.#known.get(id) ?? target).metadata.namespace };
    const holding = await this.#dependents.of({ apiVersion, kind, id, namespace, path, metadata });
    if (holding.unseen && !holding.isContainer)
      this.#log.warn('DataNotChecked', `The Job cannot see whether what it deletes owns data: ${holding.unseen}`);
    return holding;
  }
}
