import { randomStream } from '../plan.js';

/** Choices that depend only on a seed and on what they are used for. */
export class Dice {
  private readonly next: () => number;

  constructor(seed: number, use: string) {
    this.next = randomStream(seed, use);
  }

  chance(probability: number) {
    return this.next() < probability;
  }

  pick<T>(choices: readonly T[]) {
    return choices[Math.floor(this.next() * choices.length)];
  }

  /** One of the keys, each as often as its weight says. */
  weighted<T extends string>(weights: Record<T, number>) {
    const entries = Object.entries<number>(weights);
    let left = this.next() * entries.reduce((sum, [, weight]) => sum + weight, 0);
    return entries.find(([, weight]) => (left -= weight) < 0)[0] as T;
  }
}
