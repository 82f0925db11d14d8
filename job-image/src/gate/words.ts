/** What people are told of the objects that are deleted or left. All of this is pure. */
import type { Addressed, Served } from '../objects/live.js';
import { groupOf, isClaim, isCrd, nameOf } from '../objects/manifest.js';
import { isVolume, KEPT_BECAUSE, type KeptBecause } from './rules.js';

const MAX_NAMED = 3;

/** An object, with what would be lost if it were deleted. */
type Holder = { object: Addressed; data: Addressed[] };

export interface Kept {
  object: Addressed;
  keptBecause?: KeptBecause;
  detail?: string;
  data?: Addressed[];
}

export function describeKept({ object, keptBecause = 'Data', detail }: Kept): string {
  const fate = keptBecause === 'Scale' ? 'keeps its replicas' : 'is left in place';
  return `${nameOf(object)} ${fate}, since ${KEPT_BECAUSE[keptBecause]}${detail ? ` (${detail})` : ''}.`;
}

/** How much goes along with the object, as in "214 objects". Undefined if it is all that would be lost. */
export function amountIn({ object, data }: Holder): string | undefined {
  const along = data.filter(({ id }) => id !== object.id);
  const volumes = along.filter(isVolume);
  const names = volumes.slice(0, MAX_NAMED).map(({ metadata }) => metadata.name);
  const listed = `${names.join(', ')}${volumes.length > MAX_NAMED ? ' and more' : ''}`;
  const others = along.length - volumes.length;
  const parts = [
    others > 0 && counted(others, isCrd(object) || volumes.length === 0 ? 'object' : 'other object'),
    volumes.length > 0 && `${counted(volumes.length, volumes.every(isClaim) ? 'claim' : 'volume')}: ${listed}`,
  ];
  return parts.filter(Boolean).join(' and ') || undefined;
}

export function describeData(holder: Holder): string {
  const amount = amountIn(holder);
  return nameOf(holder.object) + (amount ? ` (with ${amount})` : '');
}

/** One command for each namespace. Those in none come last, since a namespace or a CRD takes the others along. */
export function commandsToDelete(objects: Served<Addressed>[]): string {
  const namespaces = [...new Set(objects.map(({ namespace }) => namespace))].sort().reverse();
  const typeOf = (object: Served<Addressed>): string =>
    [object.path.split('/').at(-2), groupOf(object)].filter(Boolean).join('.');
  const commandFor = (namespace: string): string => {
    const names = objects
      .filter((each) => each.namespace === namespace)
      .map((each) => `${typeOf(each)}/${each.metadata.name}`);
    return ['kubectl delete', ...(namespace ? ['-n', namespace] : []), ...names].join(' ');
  };
  return namespaces.map(commandFor).join(' && ');
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
