/** The versions of one history's chart, and what each of them holds. */
import type { Dice } from './dice.js';

export const VERSIONS = ['1.0.0', '1.1.0', '1.2.0', '1.3.0', '2.0.0'];

/** The Helm events at which each fault's hook runs, and fails. */
export const FAULTS = {
  'pre-hook': 'pre-install,pre-upgrade',
  'post-hook': 'post-install,post-upgrade',
  'rollback-hook': 'pre-rollback',
  test: 'test',
};
/** The server's pod crashes, or never starts. */
export const POD_FAULTS = ['crash', 'no-image'] as const;
export type Fault = keyof typeof FAULTS | (typeof POD_FAULTS)[number] | 'none';

export interface Values {
  message: string;
  /** Adds a claim. */
  scratch: boolean;
  fault: Fault;
  /** Comes from a Secret. */
  token?: string;
}

/** A ConfigMap that comes to own a claim, as an operator's resource does. */
export const KEEPER = 'keeper';
/** A Namespace, in which someone else puts an object. */
export const ANNEX = 'annex';

type Retention = 'Retain' | 'Delete';

export interface StatefulSet {
  name: string;
  replicas: number;
  whenDeleted: Retention;
  whenScaled: Retention;
}

/** The parts of one version, by their short names. */
export interface Member {
  claims: string[];
  /** The folder that each CRD is in. */
  crds: Record<string, 'templates' | 'crds'>;
  holders: (typeof KEEPER | typeof ANNEX)[];
  set?: StatefulSet;
  /** The claim or the keeper that is a hook in this version. */
  hook?: string;
  /** Whether it has a Deployment with a real pod, and so is waited for. */
  hasServer?: boolean;
  fault: Fault;
}

export type Family = Record<string, Member>;

/** Few families have CRDs or a Namespace, because each of those costs the control plane more than a Job does. */
export function familyOf(dice: Dice, mayHaveServer: boolean): Family {
  const holders = [...(dice.chance(0.3) ? [KEEPER] : []), ...(dice.chance(0.2) ? [ANNEX] : [])] as Member['holders'];
  const [hasCrds, hasSets, hasHooks] = [0.35, 0.4, 0.3].map((probability) => dice.chance(probability));
  let member: Member = {
    claims: ['data'],
    crds: hasCrds ? { gears: dice.chance(0.85) ? 'templates' : 'crds' } : {},
    holders,
    set: hasSets ? newSet(dice, 'set0') : undefined,
    fault: dice.weighted({ none: 20, 'rollback-hook': 3, 'post-hook': 1 }),
  };
  const family = { [VERSIONS[0]]: member };
  for (const [index, version] of VERSIONS.slice(1).entries()) {
    member = {
      claims: nextClaims(dice, member.claims, `disk${index + 1}`),
      crds: hasCrds ? nextCrds(dice, member.crds, `cogs${index + 1}`) : {},
      holders: holders.filter(() => dice.chance(0.55)),
      set: hasSets ? nextSet(dice, member.set, `set${index + 1}`) : undefined,
      fault: dice.weighted({ none: 14, test: 3, 'post-hook': 2, 'pre-hook': 1, 'rollback-hook': 1 }),
    };
    if (hasHooks && dice.chance(0.5)) member.hook = member.holders.includes(KEEPER) ? KEEPER : member.claims[0];
    family[version] = member;
  }
  // A StatefulSet's pods never run here, so no wait would end.
  if (mayHaveServer && !hasSets && dice.chance(0.35)) for (const each of Object.values(family)) each.hasServer = true;
  return family;
}

function newSet(dice: Dice, name: string): StatefulSet {
  const retention = () => dice.weighted({ Retain: 2, Delete: 3 });
  return { name, replicas: dice.pick([1, 2, 2]), whenDeleted: retention(), whenScaled: retention() };
}

function nextSet(dice: Dice, set: StatefulSet | undefined, fresh: string) {
  if (!set) return newSet(dice, fresh);
  const changes = {
    scale: { ...set, replicas: set.replicas === 1 ? 2 : 1 },
    change: newSet(dice, set.name),
    rename: newSet(dice, fresh),
    drop: undefined,
  };
  return changes[dice.weighted({ scale: 4, change: 3, rename: 2, drop: 1 })];
}

function nextClaims(dice: Dice, claims: string[], fresh: string) {
  const victim = dice.pick(claims);
  const rest = claims.filter((name) => name !== victim);
  const changes = { keep: claims, add: [...claims, fresh], drop: rest, rename: [...rest, fresh] };
  return changes[dice.weighted({ keep: 5, add: 4, drop: rest.length > 0 ? 3 : 0, rename: 1.5 })];
}

function nextCrds(dice: Dice, crds: Member['crds'], fresh: string): Member['crds'] {
  const [[name, folder] = []] = Object.entries(crds);
  if (!name) return dice.chance(0.5) ? { [fresh]: 'templates' } : {};
  const move = { [name]: folder === 'crds' ? 'templates' : 'crds' } as const;
  const changes = { keep: crds, move, drop: {}, rename: { [fresh]: folder } };
  return changes[dice.weighted({ keep: 4, move: folder === 'crds' ? 1 : 4, drop: 2, rename: 2 })];
}

/** The parts that are in the release's manifest, which has neither hooks nor crds/. */
export function rendered({ claims, crds, holders, set, hook }: Member, { scratch }: Values) {
  const templated = Object.keys(crds).filter((name) => crds[name] === 'templates');
  const parts = [...claims, ...(scratch ? ['scratch'] : []), ...templated, ...holders, ...(set ? [set.name] : [])];
  return parts.filter((name) => name !== hook);
}

/** What makes an install or upgrade fail, if anything does. Hooks run before tests. */
export function failureOf(member: Member, values: Values, isTested: boolean) {
  const faults = [member.fault, values.fault];
  if (faults.includes('pre-hook') || faults.includes('post-hook')) return 'hook';
  if (POD_FAULTS.some((each) => each === values.fault)) return 'rollout';
  return isTested && faults.includes('test') ? 'test' : undefined;
}

export function describeMember({ claims, crds, holders, set, hook, hasServer, fault }: Member) {
  return [
    ...(hasServer ? ['a server'] : []),
    `claims ${claims.join(' ')}`,
    ...Object.entries(crds).map(([name, folder]) => `CRD ${name} in ${folder}/`),
    ...holders,
    ...(set ? [`${set.name} of ${set.replicas} (whenDeleted ${set.whenDeleted}, whenScaled ${set.whenScaled})`] : []),
    ...(hook ? [`${hook} is a hook`] : []),
    ...(fault === 'none' ? [] : [`its ${fault} fails`]),
  ].join(', ');
}
