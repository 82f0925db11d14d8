/** Plays a scenario, lets the world settle, and throws at the first invariant that breaks. */
import { ANNOTATION } from '../../src/api/names.js';
import type { Policy } from '../../src/reconcile/controller.js';
import { whenBlocked } from '../../src/reconcile/decide/blocked.js';
import { decide } from '../../src/reconcile/decide/decide.js';
import { attemptOf } from '../support/record.js';
import { idle, withClock } from './clock.js';
import { execute } from './commands.js';
import { EXCLUSIONS } from './exclusions.js';
import { reasonOf, type Invariant } from './facts.js';
import { INVARIANTS } from './invariants.js';
import { chores, exit, tick } from './kubernetes.js';
import { Leader } from './leader.js';
import type { Beat, Scenario } from './scenarios.js';
import { all, CHARTS, newWorld, note, type Happening, type Move, type World } from './world.js';

export type Rule = keyof typeof INVARIANTS | 'a settled world makes no writes';

export class Violation extends Error {
  readonly rule: Rule;

  constructor(rule: Rule, detail: string, world: World) {
    super(`${rule}: ${detail}\n${world.trace.slice(-80).join('\n')}`);
    this.rule = rule;
  }
}

class Excluded extends Error {}

/** Longer than the longest backoff. A HelmChart that only polls or checks for this long has nothing left to do. */
const QUIET_MS = 320_000;
/** How long the faults that last are left to do their worst. */
const STUCK_MS = 45_000;
const MAX_SETTLING_MOVES = 6000;

export async function simulate(scenario: Scenario, bugs: Partial<Policy> = {}, maxMoves?: number): Promise<World> {
  const world = newWorld(scenario.maxJobs);
  try {
    await withClock(world, () => new Simulation(world, { decide, whenBlocked, ...bugs }, maxMoves).run(scenario));
  } catch (error) {
    if (!(error instanceof Excluded)) throw error;
    world.reached.add('an exclusion').add(error.message);
  }
  return world;
}

/** Plays the beats, and ends the leader's term. Resolves to whether it then leaves the event loop to the election. */
export function restsAfterLosingLease(scenario: Scenario): Promise<boolean> {
  const world = newWorld(scenario.maxJobs);
  return withClock(world, () => new Simulation(world, { decide, whenBlocked }).loseLeaseAfter(scenario));
}

/** Checks go on for ever, and do not count as unrest while they leave the chart as it stands. */
function isRoutine({ chart, step }: Happening & { kind: 'Wrote' }): boolean {
  if (!chart?.spec.interval || chart.spec.ignore) return false;
  const status = step.kind === 'SetStatus' ? step.status : chart.status;
  return attemptOf(status)?.action === 'Check' && reasonOf({ status }) === reasonOf(chart);
}

class Simulation {
  readonly #world: World;
  readonly #policy: Policy;
  readonly #invariants: [Rule, Invariant][];
  readonly #exclusions: { name: string; applies: (happening: Happening) => boolean }[];
  readonly #maxSettlingMoves: number;
  #leader!: Leader;
  #writes = 0;

  constructor(world: World, policy: Policy, maxSettlingMoves = MAX_SETTLING_MOVES) {
    this.#maxSettlingMoves = maxSettlingMoves;
    this.#world = world;
    this.#policy = policy;
    this.#invariants = Object.entries(INVARIANTS).map(([rule, make]) => [rule as Rule, make(world)]);
    this.#exclusions = Object.entries(EXCLUSIONS).map(([name, make]) => ({ name, applies: make(world) }));
  }

  async loseLeaseAfter(scenario: Scenario): Promise<boolean> {
    await this.#perform(scenario);
    return this.#leader.loseLease();
  }

  async run(scenario: Scenario): Promise<void> {
    const world = this.#world;
    await this.#perform(scenario);

    world.lagging = new Set();
    world.faults = world.faults.filter(({ times }) => times === undefined);
    if (world.faults.length > 0) {
      note(world, '> the faults last');
      await this.#make(() => world.happenings.push({ kind: 'FaultsChanged' }));
      const end = world.now + STUCK_MS;
      await this.#settle(() => end);
      this.#check((invariant) => invariant.whenStuck?.(this.#leader.slotsHeld));
    }

    note(world, '> the faults end');
    Object.assign(world, { blocksPods: false, refusesCreates: false, jobQuota: Infinity, faults: [] });
    for (const chart of CHARTS.filter((name) => !world.objects.secrets.has(name)))
      await this.#play({ kind: 'PutSecret', chart, content: 'password: 1' });
    for (const { metadata } of all(world, 'charts').filter((each) => each.metadata.annotations?.[ANNOTATION.hold]))
      await this.#play({ kind: 'Hold', chart: metadata.name, on: false });
    await this.#settle();
    this.#check((invariant) => invariant.whenSettled?.(this.#leader.slotsHeld));

    const writes = this.#writes;
    note(world, '> a new leader looks at everything');
    await this.#elect();
    await this.#settle();
    if (this.#writes > writes) throw new Violation('a settled world makes no writes', 'it made some', world);
  }

  async #perform({ releases, specs, beats }: Scenario): Promise<void> {
    await this.#elect();
    for (const chart of CHARTS) await this.#play({ kind: 'PutSecret', chart, content: 'password: 1' });
    for (const [index, release] of releases.entries())
      await this.#play({ kind: 'Create', chart: CHARTS[index]!, release, spec: specs?.[index] });
    for (const beat of beats) await this.#play(beat);
  }

  #elect(): Promise<void> {
    return this.#make(() => (this.#leader = new Leader(this.#world, this.#policy)));
  }

  async #play({ moves = 0, order = 0, ...command }: Beat): Promise<void> {
    const world = this.#world;
    note(world, `> ${JSON.stringify(command)}`);
    if (command.kind === 'Crash') {
      if (this.#leader.isMidDecision) world.reached.add('a crash in the middle of a decision');
      await this.#elect();
    } else {
      await this.#make(() => {
        execute(world, command);
        world.happenings.push({ kind: 'Commanded' });
      });
    }
    for (let left = moves, random = order; left > 0; left--) {
      const possible = this.#moves();
      const move = possible[(random >>> 8) % possible.length];
      if (!move) return;
      await this.#make(move);
      random = (Math.imul(random, 1_664_525) + 1_013_904_223) >>> 0;
    }
  }

  /** Nothing prods the controller here: it runs only for a watch event or a time that it asked for. Plans get approved. */
  async #settle(endFor = (changedAt: number) => changedAt + QUIET_MS): Promise<void> {
    const world = this.#world;
    let changedAt = world.now;
    for (let count = 0; count < this.#maxSettlingMoves; count++) {
      const writes = this.#writes;
      const possible = this.#moves();
      const run = world.helms.find(({ killAt }) => !killAt);
      const next = Math.min(
        ...[...world.timers].map(({ at }) => at),
        ...world.helms.map(({ killAt = Infinity }) => killAt),
      );
      if (possible.length > 0) await this.#make(possible[count % possible.length]!);
      else if (run) await this.#make(() => exit(world, run, 'Succeeds'));
      else if (await this.#approve()) continue;
      else if (next <= endFor(changedAt)) await this.#make(() => tick(world, next - world.now));
      else return;
      if (this.#writes > writes) changedAt = world.now;
    }
    throw new Violation('always convergence to the last spec', 'the world never comes to rest', world);
  }

  async #approve(): Promise<boolean> {
    const chart = all(this.#world, 'charts').find(
      (each) =>
        reasonOf(each) === 'AwaitingApproval' &&
        each.status?.plan &&
        each.metadata.annotations?.[ANNOTATION.approve] !== each.status.plan.id,
    );
    if (chart) await this.#play({ kind: 'Approve', chart: chart.metadata.name, which: 0 });
    return !!chart;
  }

  #moves(): Move[] {
    return [...this.#leader.moves(), ...chores(this.#world)];
  }

  async #make(move: Move): Promise<void> {
    move();
    await idle();
    for (const happening of this.#world.happenings.splice(0)) {
      this.#count(happening);
      for (const { name, applies } of this.#exclusions) if (applies(happening)) throw new Excluded(name);
      this.#check((invariant) => invariant.after?.(happening));
    }
  }

  #check(ask: (invariant: Invariant) => string | false | undefined): void {
    for (const [rule, invariant] of this.#invariants) {
      const detail = ask(invariant);
      if (detail) throw new Violation(rule, detail, this.#world);
    }
  }

  #count(happening: Happening): void {
    const { reached, helms, objects } = this.#world;
    reached.add(happening.kind);
    if (helms.some(({ pod }) => !objects.pods.has(pod.metadata.name))) reached.add('Helm outlives its pod');
    if (happening.kind !== 'Wrote') return;
    if (!isRoutine(happening)) this.#writes++;
    reached.add(happening.step.kind);
    if (happening.step.kind !== 'SetStatus') return;
    const { conditions } = happening.step.status;
    const attempt = attemptOf(happening.step.status);
    reached.add(`the reason ${conditions?.[0]?.reason}`).add(`the result ${attempt?.outcome?.result}`);
  }
}
