/** Which faults a run injects, and in what order. */
import { createHash } from 'node:crypto';

/** Of 200 faults. Those that stop all work for a while are few, so that a run takes minutes. */
const SHARES = {
  'Helm pod deleted by force': 55,
  'leader stopped': 6,
  'leader frozen briefly': 5,
  'leader killed': 3,
  'API server restarted': 2,
  'leader frozen past its Lease': 1,
};

export type Fault = keyof typeof SHARES | 'Helm pod deleted';
export type PodFault = Extract<Fault, `Helm pod${string}`>;
export type ControlFault = Exclude<Fault, PodFault>;

export const KINDS = ['Helm pod deleted', ...Object.keys(SHARES)] as Fault[];

/** Numbers in [0, 1). Each use has a stream of its own, so that the timing of one does not change another's choices. */
export function randomStream(seed: number, use: string) {
  let count = 0;
  return () => createHash('sha256').update(`${seed} ${use} ${count++}`).digest().readUInt32BE() / 2 ** 32;
}

/** Has at least one fault of each kind, so `count` must be no less than their number. */
export function planFaults(seed: number, count: number) {
  const faults = Object.entries(SHARES).flatMap(([kind, share]) =>
    Array<Fault>(Math.max(1, Math.floor((share * count) / 200))).fill(kind as Fault),
  );
  while (faults.length < count) faults.push('Helm pod deleted');

  const random = randomStream(seed, 'order');
  const shuffled = faults
    .map((fault) => ({ fault, rank: random() }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ fault }) => fault);
  const isPodFault = (fault: Fault): fault is PodFault => fault.startsWith('Helm pod');
  return {
    pods: shuffled.filter(isPodFault),
    control: shuffled.filter((fault) => !isPodFault(fault)) as ControlFault[],
  };
}
