export interface Row {
  what: string;
  result: string;
  target?: { text: string; isMet: boolean };
}

export type Unit = (value: number) => string;

export function median(values: number[]) {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

export const range = (length: number) => Array.from({ length }, (_, index) => index);

export const count: Unit = (value) => value.toLocaleString('en');
export const millis: Unit = (ms) => `${ms.toFixed(ms > 0 && ms < 10 ? 1 : 0)} ms`;
export const seconds: Unit = (ms) => `${(ms / 1000).toFixed(ms < 10_000 ? 2 : 1)} s`;
export const mebibytes: Unit = (bytes) => `${Math.round(bytes / MIB)} MiB`;
export const MIB = 2 ** 20;

export function figure(what: string, value: number, unit: Unit, limit?: number): Row {
  return { what, result: unit(value), target: atMost(value, limit, unit) };
}

export function ratio(what: string, [value, base]: [number, number], unit: Unit, limit?: number): Row {
  const result = `${unit(value)} / ${unit(base)} = ${(value / base).toFixed(2)}`;
  // A base that is not above zero is noise, and proves nothing.
  return { what, result, target: atMost(base > 0 ? value / base : Infinity, limit, String) };
}

/** The median of each round's own ratio, which a machine whose speed wanders disturbs less than a ratio of medians. */
export function pairedRatio(what: string, pairs: [number, number][], unit: Unit, limit?: number): Row {
  const ratios = pairs.map(([value, base]) => value / base);
  const sides = [0, 1].map((side) => unit(median(pairs.map((pair) => pair[side]))));
  const [middle, lowest, highest] = [median(ratios), Math.min(...ratios), Math.max(...ratios)].map((each) =>
    each.toFixed(2),
  );
  const result = `${middle} (${sides.join(' / ')}); rounds from ${lowest} to ${highest}`;
  return { what, result, target: atMost(median(ratios), limit, String) };
}

/** Runs each side once in every round. The sides take turns to go first, so that none gains by its place. */
export async function inRounds<Side extends string>(
  rounds: number,
  sides: Record<Side, (round: number) => Promise<number>>,
) {
  const names = Object.keys(sides) as Side[];
  const results: Record<string, number>[] = [];
  for (const round of range(rounds)) {
    progress(`round ${round + 1} of ${rounds}`);
    results.push({});
    for (const place of range(names.length)) {
      const name = names[(round + place) % names.length];
      results[round][name] = await sides[name](round);
    }
  }
  return (side: Side, base: Side) => results.map((result): [number, number] => [result[side], result[base]]);
}

function atMost(value: number, limit: number | undefined, unit: Unit): Row['target'] {
  if (limit === undefined) return undefined;
  return { text: limit === 0 ? '0' : `at most ${unit(limit)}`, isMet: value <= limit };
}

/** Goes to stderr, so that stdout holds the tables alone. */
export const progress = (text: string) => console.error(`${Math.round(process.uptime())} s: ${text}`);
