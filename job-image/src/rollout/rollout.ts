/** Goes along with Helm through an install, an upgrade or a rollback, and holds it until the objects are healthy. */
import type { Escort } from '../gate/escort.js';
import type { Reply } from '../gate/relay.js';
import type { Step } from '../gate/rules.js';
import { withQuery } from '../gate/target.js';
import { isRefusal, unless } from '../io/api-error.js';
import type { Call } from '../io/endpoint.js';
import { byId, type Survey } from '../objects/change.js';
import { isStatefulSet } from '../objects/data/stateful-sets.js';
import { keptPaths, mayKeepFields, withKeptValues } from '../objects/kept-fields.js';
import { isServed, type Addressed, type Located, type Served } from '../objects/live.js';
import { isCrd, nameOf, type KubeObject } from '../objects/manifest.js';
import { previewOf } from '../objects/preview.js';
import { createAgain } from '../objects/repair.js';
import { droppedKeys } from '../objects/secrets.js';
import type { ReleaseContext } from '../release/context.js';
import { Observer, type Finding } from './observer.js';
import { clearTheWay, type Recreation } from './recreation.js';
import { StuckPods, type RollingSet } from './stuck-pods.js';
import { isAwaited, isJob, judgeFor } from './subjects.js';
import { untilHealthy } from './wait.js';

export interface Course {
  survey: Survey;
  step: Step;
  /** Those that may go ahead. */
  recreations: Recreation[];
  isServerSide: boolean;
  /** Whether the release has a deployed revision. */
  isProven: boolean;
}

export class Rollout implements Escort {
  readonly #context: ReleaseContext;
  readonly #course: Course;
  readonly #observer: Observer;
  readonly #stuckPods: StuckPods;
  readonly #manifests: Record<'stored' | 'rendered', Map<string, Located>>;
  /** The ids of the objects that have been created again, after they had gone. */
  readonly #restored = new Set<string>();

  /** It watches the Jobs from now on, since one may finish and delete itself before the last object is applied. */
  static async begin(context: ReleaseContext, course: Course): Promise<Rollout> {
    const objects = watchedIn(context, course.survey);
    const observer = new Observer(context, objects, await judgeFor(context.request.options), course.survey.live);
    await observer.tracker.track(objects.filter(isJob));
    return new Rollout(context, course, observer);
  }

  private constructor(context: ReleaseContext, course: Course, observer: Observer) {
    this.#context = context;
    this.#course = course;
    this.#observer = observer;
    this.#stuckPods = new StuckPods(context, course.step, course.isProven);
    this.#manifests = { stored: byId(course.survey.stored), rendered: byId(course.survey.rendered) };
  }

  get objects(): string[] {
    return [...this.#manifests.rendered.keys()];
  }

  async beforeApplying({ id }: Addressed): Promise<void> {
    const recreation = this.#course.recreations.find(({ object }) => object.id === id);
    if (recreation) await clearTheWay(this.#context, recreation);
  }

  async update({ id, path }: Served<Addressed>, call: Call, send: (call: Call) => Promise<Reply>): Promise<Reply> {
    const object = this.#manifests.rendered.get(id);
    // Helm sends a JSON Patch only to take over the fields that it has applied client-side.
    if (!object || call.headers['content-type']?.includes('json-patch')) return send(call);
    const keepsFields = mayKeepFields(this.#context, object, this.#course.survey.live);
    const dropped = droppedKeys(this.#manifests.stored.get(id), object);
    if (dropped.length > 0)
      await this.#context.api
        .merge(path, { data: Object.fromEntries(dropped.map((key) => [key, null])) })
        .catch(unless(404));
    return send(keepsFields ? await this.#withKeptValues(object, path, call) : call);
  }

  async afterApplying(): Promise<void> {
    const objects = watchedIn(this.#context, this.#course.survey);
    await untilHealthy(this.#context, this.#observer, objects, (object) => this.#assess(object)).finally(() =>
      this.end(),
    );
  }

  end(): void {
    this.#observer.tracker.stop();
  }

  async #withKeptValues(object: Located, path: string, call: Call): Promise<Call> {
    const { api } = this.#context;
    const trial = withQuery(call.path, (query) => {
      query.set('dryRun', 'All');
      if (query.has('force')) query.set('force', 'true');
    });
    const preview = await previewOf(api, path, () => api.send<KubeObject>({ ...call, path: trial })).catch(
      (error: unknown) => {
        // The API server will say the same to Helm.
        if (!isRefusal(error)) throw error;
      },
    );
    const paths = preview ? await keptPaths(this.#context, object, this.#course.survey.rendered, preview) : [];
    if (!preview || paths.length === 0) return call;
    return {
      ...call,
      body: Buffer.from(JSON.stringify(withKeptValues(JSON.parse(String(call.body)), preview.live, paths))),
    };
  }

  async #assess(object: Served): Promise<Finding> {
    const { cluster, log, request } = this.#context;
    const { survey, isServerSide } = this.#course;
    const live = this.#observer.tracker.get(object);
    if (!live && wasGoing(survey, object) && !this.#restored.has(object.id) && !this.#observer.tracker.error) {
      await createAgain(cluster, object, request, isServerSide);
      this.#restored.add(object.id);
      log.info(`Created ${nameOf(object)} again, which was being deleted.`);
      return { object, lack: 'it does not exist' };
    }
    if (live && isStatefulSet(object)) await log.tryTo('replace a pod', this.#stuckPods.replace(live as RollingSet));

    const waits = request.options.wait !== false && isAwaited(object, request.options);
    if (waits || !live || live.metadata.deletionTimestamp) return this.#observer.assess(object);
    // Until its controller has seen the new template, nothing shows which pods are stuck.
    const isUnobserved = isStatefulSet(object) && live.status?.observedGeneration !== live.metadata.generation;
    return { object, lack: isUnobserved ? 'its controller has yet to see its spec' : undefined };
  }
}

/** With `wait: false`, that leaves the objects which would otherwise never be as the revision has them. */
function watchedIn({ request: { options } }: ReleaseContext, survey: Survey): Served[] {
  return [...byId(survey.rendered).values()].filter(isServed).filter((object) => {
    const existed = survey.live.has(object.id);
    if (wasGoing(survey, object)) return true;
    return options.wait === false
      ? existed && isStatefulSet(object)
      : isAwaited(object, options) && !(existed && isCrd(object));
  });
}

/** Helm takes an object that is being deleted for one that exists. */
function wasGoing({ live }: Survey, { id }: Addressed): boolean {
  return !!live.get(id)?.deletionTimestamp;
}
