/** A StatefulSet's template for claims applies only to new ones. So when it grows, those that exist are expanded. */
import type { Api } from '../io/api.js';
import { claimsOf } from '../objects/data/claims.js';
import type { StatefulSet } from '../objects/data/stateful-sets.js';
import type { Addressed, Cluster, Served } from '../objects/live.js';
import type { KubeObject } from '../objects/manifest.js';

const FACTORS = new Map(
  [...'KMGTPE'].flatMap((letter, index): [string, number][] => [
    [letter === 'K' ? 'k' : letter, 1000 ** (index + 1)],
    [`${letter}i`, 1024 ** (index + 1)],
  ]),
).set('m', 0.001);

export interface Expansion {
  claim: Served<Addressed>;
  size: string;
}

type Sized = { metadata?: { name?: string }; spec?: { resources?: { requests?: { storage?: string | number } } } };

/** Throws the API server's refusal if one of them cannot be made. */
export async function expansionsFor(cluster: Cluster, live: StatefulSet, wanted: StatefulSet): Promise<Expansion[]> {
  const templateIn = ({ spec }: StatefulSet, claim: string): Sized | undefined =>
    spec?.volumeClaimTemplates?.find(
      ({ metadata }) => claim.replace(/-\d+$/, '') === `${metadata?.name}-${live.metadata.name}`,
    );
  const expansions: Expansion[] = [];
  for (const claim of await claimsOf(cluster, live, live.metadata.namespace ?? '')) {
    const [before, size] = [live, wanted].map((set) => sizeOf(templateIn(set, claim.metadata.name)));
    if (!size || bytesIn(size) <= bytesIn(before ?? '0')) continue;
    const present = sizeOf(await cluster.api.get<Sized & KubeObject>(claim.path));
    if (bytesIn(size) <= bytesIn(present ?? '0')) continue;
    await expand(cluster.api, { claim, size }, true);
    expansions.push({ claim, size });
  }
  return expansions;
}

export async function expand(api: Api, { claim, size }: Expansion, dryRun = false): Promise<void> {
  await api.patch(claim.path, [{ op: 'replace', path: '/spec/resources/requests/storage', value: size }], { dryRun });
}

/** Of a quantity such as `10Gi`, `1.5G` or `1e9`. */
export function bytesIn(quantity: string): number {
  const [, number = '', unit = ''] = /^(.*?)([a-zA-Z]i?)?$/.exec(quantity) ?? [];
  return Number(number) * (FACTORS.get(unit) ?? 1);
}

function sizeOf(object: Sized | undefined): string | undefined {
  return object?.spec?.resources?.requests?.storage?.toString();
}
