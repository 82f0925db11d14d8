/** Plays a scenario, lets the world settle, and throws at the first invariant that breaks. */
import { ANNOTATION } from '../../../src/api/names.js';
import { decide as realDecide } from '../../../src/reconcile/decide.js';
import { execute } from './commands.js';
import { EXCLUSIONS } from './exclusions.js';
import { isReady, reasonOf, type Invariant } from './facts.js';
import { INVARIANTS } from './invariants.js';
import { chores, exit, tick } from './kubernetes.js';
import { Leader, type Decide } from './leader.js';
import { CHARTS, type Beat, type Scenario } from './scenarios.js';
import { all, newWorld, note, type Happening, type Move, type World } from './world.js';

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
const MAX_SETTLING_MOVES = 3000;

export function simulate(scenario: Scenario, decide: Decide = realDecide): World {
  const simulation = new Simulation(scenario.maxJobs, decide);
  scenario.releases.forEach((release, index) =>
    simulation.play({ kind: 'Create', chart: CHARTS[index]!, release, spec: scenario.specs?.[index] }),
  );
  try {
    for (const beat of scenario.beats) simulation.play(beat);
    simulation.finish();
  } catch (error) {
    if (!(error instanceof Excluded)) throw error;
    simulation.world.reached.add('an exclusion').add(error.message);
  }
  return simulation.world;
}

/** The checks of a Ready chart go on for ever, and do not count as unrest. */
function isRoutine({ chart, step }: Happening & { kind: 'Wrote' }): boolean {
  if (!chart?.spec.interval || chart.spec.ignore || !isReady(chart)) return false;
  const status = step.kind === 'SetStatus' ? step.status : chart.status;
  return status?.attempt?.action === 'Check' && isReady(chart, status);
}

class Simulation {
  readonly world = newWorld();
  readonly #invariants = Object.entries(INVARIANTS).map(([rule, make]): [Rule, Invariant] => [
    rule as Rule,
    make(this.world),
  ]);
  readonly #exclusions = Object.entries(EXCLUSIONS).map(([name, make]) => ({ name, applies: make(this.world) }));
  readonly #elect: () => Leader;
  #leader: Leader;
  #writes = 0;

  constructor(maxJobs: number, decide: Decide) {
    this.#elect = () => new Leader(this.world, decide, maxJobs);
    this.#leader = this.#elect();
  }

  play({ moves = 0, order = 0, ...command }: Beat): void {
    const { world } = this;
    note(world, `> ${JSON.stringify(command)}`);
    if (command.kind === 'Crash') {
      if (this.#leader.isMidDecision) world.reached.add('a crash in the middle of a decision');
      this.#leader = this.#elect();
    } else {
      this.#make(() => execute(world, command));
    }
    for (let left = moves, random = order; left > 0; left--) {
      const possible = this.#moves();
      const move = possible[(random >>> 8) % possible.length];
      if (!move) return;
      this.#make(move);
      random = (Math.imul(random, 1_664_525) + 1_013_904_223) >>> 0;
    }
  }

  finish(): void {
    const { world } = this;
    note(world, '> the faults end');
    Object.assign(world, { lagging: new Set(), blocksPods: false, refusesCreates: false });
    this.#settle();
    this.#check((invariant) => invariant.whenSettled?.());

    const writes = this.#writes;
    note(world, '> a new leader looks at everything');
    this.#leader = this.#elect();
    this.#settle();
    if (this.#writes > writes) throw new Violation('a settled world makes no writes', 'it made some', world);
  }

  /** Nothing prods the controller here: it runs only for a cache event or a time that it asked for. Plans get approved. */
  #settle(): void {
    const { world } = this;
    let changedAt = world.now;
    for (let count = 0; count < MAX_SETTLING_MOVES; count++) {
      const writes = this.#writes;
      const possible = this.#moves();
      const run = world.helms.find(({ killAt }) => !killAt);
      const next = Math.min(...this.#leader.timers.values(), ...world.helms.map(({ killAt = Infinity }) => killAt));
      if (possible.length > 0) this.#make(possible[count % possible.length]!);
      else if (run) this.#make(() => exit(world, run, 'Succeeds'));
      else if (this.#approve()) continue;
      else if (next <= changedAt + QUIET_MS) this.#make(() => tick(world, next - world.now));
      else return;
      if (this.#writes > writes) changedAt = world.now;
    }
    throw new Violation('always convergence to the last spec', 'the world never comes to rest', world);
  }

  #approve(): boolean {
    const chart = all(this.world, 'charts').find(
      (each) =>
        reasonOf(each) === 'AwaitingApproval' &&
        each.metadata.annotations?.[ANNOTATION.approve] !== each.status?.plan?.id,
    );
    if (chart) this.play({ kind: 'Approve', chart: chart.metadata.name, which: 0 });
    return !!chart;
  }

  #moves(): Move[] {
    return [...this.#leader.moves(), ...chores(this.world)];
  }

  #make(move: Move): void {
    move();
    for (const happening of this.world.happenings.splice(0)) {
      this.#count(happening);
      for (const { name, applies } of this.#exclusions) if (applies(happening)) throw new Excluded(name);
      this.#check((invariant) => invariant.after?.(happening));
    }
  }

  #check(ask: (invariant: Invariant) => string | false | undefined): void {
    for (const [rule, invariant] of this.#invariants) {
      const detail = ask(invariant);
      if (detail) throw new Violation(rule, detail, this.world);
    }
  }

  #count(happening: Happening): void {
    const { reached, helms, objects } = this.world;
    reached.add(happening.kind);
    if (helms.some(({ pod }) => !objects.pods.has(pod.metadata.name))) reached.add('Helm outlives its pod');
    if (happening.kind !== 'Wrote') return;
    if (!isRoutine(happening)) this.#writes++;
    reached.add(happening.step.kind);
    if (happening.step.kind !== 'SetStatus') return;
    const { conditions, attempt } = happening.step.status;
    reached.add(`the reason ${conditions?.[0]?.reason}`).add(`the result ${attempt?.outcome?.result}`);
  }
}
