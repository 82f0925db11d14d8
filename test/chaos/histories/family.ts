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
export type Fault = keyof typeof FAULTS | 'none';

export interface Values {
  message: string;
  /** Adds a claim. */
  scratch: boolean;
  fault: Fault;
  /** Comes from a Secret. */
  token?: string;
}

export interface Member {
  claims: string[];
  /** The folder that each CRD is in. */
  crds: Record<string, 'templates' | 'crds'>;
  fault: Fault;
}

export type Family = Record<string, Member>;

export function familyOf(dice: Dice): Family {
  let member: Member = {
    claims: ['data'],
    crds: dice.chance(0.6) ? { gears: dice.chance(0.85) ? 'templates' : 'crds' } : {},
    fault: dice.weighted({ none: 20, 'rollback-hook': 3, 'post-hook': 1 }),
  };
  const family = { [VERSIONS[0]]: member };
  for (const [index, version] of VERSIONS.slice(1).entries()) {
    member = {
      claims: nextClaims(dice, member.claims, `disk${index + 1}`),
      crds: nextCrds(dice, member.crds, `cogs${index + 1}`),
      fault: dice.weighted({ none: 14, test: 3, 'post-hook': 1, 'pre-hook': 1, 'rollback-hook': 1 }),
    };
    family[version] = member;
  }
  return family;
}

function nextClaims(dice: Dice, claims: string[], fresh: string) {
  const victim = dice.pick(claims);
  const rest = claims.filter((name) => name !== victim);
  const changes = { keep: claims, add: [...claims, fresh], drop: rest, rename: [...rest, fresh] };
  return changes[dice.weighted({ keep: 2, add: 4, drop: rest.length > 0 ? 3 : 0, rename: 2 })];
}

function nextCrds(dice: Dice, crds: Member['crds'], fresh: string): Member['crds'] {
  const [[name, folder] = []] = Object.entries(crds);
  if (!name) return dice.chance(0.25) ? { [fresh]: 'templates' } : {};
  const move = { [name]: folder === 'crds' ? 'templates' : 'crds' } as const;
  const changes = { keep: crds, move, drop: {}, rename: { [fresh]: folder } };
  return changes[dice.weighted({ keep: 4, move: folder === 'crds' ? 1 : 5, drop: 1, rename: 1 })];
}

/** The data objects that Helm renders, by their short names. */
export function rendered({ claims, crds }: Member, { scratch }: Values) {
  return [...claims, ...(scratch ? ['scratch'] : []), ...Object.keys(crds).filter((name) => crds[name] !== 'crds')];
}

export function holds(member: Member, values: Values, name: string) {
  return name in member.crds || rendered(member, values).includes(name);
}

/** What makes an install or upgrade fail, if anything does. Hooks run before tests. */
export function failureOf(member: Member, values: Values, isTested: boolean) {
  const faults = [member.fault, values.fault];
  if (faults.includes('pre-hook') || faults.includes('post-hook')) return 'hook';
  return isTested && faults.includes('test') ? 'test' : undefined;
}

export function describeMember({ claims, crds, fault }: Member) {
  return [
    `claims ${claims.join(' ')}`,
    ...Object.entries(crds).map(([name, folder]) => `CRD ${name} in ${folder}/`),
    ...(fault === 'none' ? [] : [`its ${fault} fails`]),
  ].join(', ');
}
