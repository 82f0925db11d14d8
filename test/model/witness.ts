/** Tells the invariants what the controller decides, and which decision each of its writes carries out. */
import type { HelmChart } from '../../src/api/chart.js';
import type { Request } from '../../src/kube/transport.js';
import type { Policy } from '../../src/reconcile/controller.js';
import type { Decision, Step } from '../../src/reconcile/decide/step.js';
import { attemptOf, recordOf } from '../support/record.js';
import { attemptBegunBy } from './facts.js';
import { CHARTS, NAMESPACE, note, type Pod, type World } from './world.js';

interface Decided {
  decision: Decision;
  /** What the chart's Secret held when it was read for this decision, and its UID. */
  secret?: string;
  /** The HelmCharts as the cache had them then. */
  cached?: HelmChart[];
}

export class Witness {
  readonly policy: Policy;
  readonly #world: World;
  /** By the HelmChart's name. */
  readonly #latest = new Map<string, Decided>();

  constructor(world: World, { decide, whenBlocked }: Policy) {
    this.#world = world;
    this.policy = {
      decide: (observed) => {
        const decision = decide(observed);
        world.failing.delete(`${NAMESPACE}/${observed.chart.metadata.name}`);
        const cached = CHARTS.flatMap((name) => observed.charts.get(`${NAMESPACE}/${name}`) ?? []);
        this.#announce(observed.chart, cached, decision);
        if (observed.report?.phase === 'Soaking' && decision.claim?.kind === 'HoldRelease')
          world.reached.add('a soak gives up its slot');
        const [read] = observed.related.objects;
        const secret = read?.data['values.yaml'] && `${read.data['values.yaml'].toString()} #${read.uid}`;
        return this.#record(observed.chart, { decision, secret, cached });
      },
      whenBlocked: (failed) => {
        world.reached.add(`an error at the stage ${failed.error.stage}`);
        const { name, uid } = failed.chart.metadata;
        const { stage } = failed.error;
        const wasToChange = stage === 'Status' || (stage === 'Inputs' && !failed.decision?.claim?.isRoutine);
        const secret = wasToChange ? this.#latest.get(name)?.secret : world.secretInStatus.get(uid);
        return this.#record(failed.chart, { decision: whenBlocked(failed), secret });
      },
    };
  }

  /** `serve`, made to report the write if there is one. */
  of(request: Request, serve: () => unknown): () => unknown {
    const world = this.#world;
    for (const [name, { decision, secret, cached }] of this.#latest) {
      const step = decision.steps.find((each) => isSentAs(each, name, request));
      if (!step) continue;
      return () => {
        const chart = world.objects.charts.get(name);
        const answer = serve();
        if (step.kind !== 'CreateEvent') note(world, `${name}: ${describe(step)}`);
        if (chart && step.kind === 'SetStatus') world.secretInStatus.set(chart.metadata.uid, secret);
        world.happenings.push({ kind: 'Wrote', step, decision, cached, chart: chart && { ...chart, secret } });
        return answer;
      };
    }
    return serve;
  }

  #record({ metadata }: HelmChart, decided: Decided): Decision {
    const { claim } = decided.decision;
    if (claim) this.#world.reached.add(`the claim ${claim.kind}`);
    this.#latest.set(metadata.name, decided);
    return decided.decision;
  }

  #announce(chart: HelmChart, cached: HelmChart[], decision: Decision): void {
    const attempt = attemptBegunBy(decision);
    if (!attempt) return;
    const checking = cached
      .map(({ metadata }) => metadata.name)
      .filter((name) => {
        const { claim } = this.#latest.get(name)?.decision ?? {};
        return name !== chart.metadata.name && claim?.kind === 'Hold' && claim.isRoutine;
      });
    this.#world.happenings.push({ kind: 'Decided', chart, attempt, cached, checking });
  }
}

function isSentAs(step: Step, name: string, { method, body }: Request): boolean {
  const sent = body as { involvedObject?: { name: string }; preconditions?: { uid: string } } & { value: unknown }[];
  const [content] = Object.values(step).filter((value) => typeof value === 'object');
  if (step.kind === 'CreateEvent') return sent?.involvedObject?.name === name;
  if (step.kind === 'EndWait') return method === 'PATCH' && (body as Pod).metadata?.uid === step.pod.metadata.uid;
  if (method === 'DELETE') return sent.preconditions?.uid === content.metadata?.uid;
  return method === 'PATCH' ? sent[1]?.value === content : sent === content;
}

function describe(step: Step): string {
  if (step.kind !== 'SetStatus') return `${step.kind} ${'job' in step ? step.job.metadata?.name : ''}`.trim();
  const { conditions } = step.status;
  const [attempt, { release }] = [attemptOf(step.status), recordOf(step.status)];
  const deployed = release?.digest ? 'deployed' : 'touched';
  const memory = `${attempt?.action} ${attempt?.number} ${attempt?.outcome?.result ?? 'open'}, ${release ? deployed : 'no release'}`;
  return `SetStatus ${conditions?.[0]?.reason} (${memory})`;
}
