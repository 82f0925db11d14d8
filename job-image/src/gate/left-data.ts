/** What an uninstall says of the data that it leaves. All of this is pure. */
import { isServed } from '../objects/live.js';
import { nameOf } from '../objects/manifest.js';
import { commandsToDelete, describeData, type Kept } from './words.js';

/** An outcome has to fit a termination message. */
const MAX_DESCRIBED = 8;
const MAX_IN_COMMAND = 30;

/** Whether it stays only for the release's own data. Nobody is told to delete what others have a part in. */
export function isLeftData({ keptBecause, data = [] }: Kept): boolean {
  return keptBecause === 'Passwords' || (data.length > 0 && (keptBecause === 'Data' || keptBecause === 'Policy'));
}

/** The whole message, and one that is short enough for an event. Undefined if no data is left. */
export function describeLeftData(kept: Kept[]): [whole: string, brief: string] | undefined {
  const left = kept.filter(isLeftData).sort((a, b) => nameOf(a.object).localeCompare(nameOf(b.object)));
  const objects = left.map(({ object }) => object).filter(isServed);
  const told = (described: number, commanded: number): string => {
    const names = left.slice(0, described).map(({ object, data = [] }) => describeData({ object, data }));
    const more = left.length > described ? `, and ${left.length - described} more` : '';
    const which = left.length > commanded ? `the first ${commanded}` : 'them';
    const commands = commandsToDelete(objects.slice(0, commanded));
    return `These stay, since they hold data or its passwords: ${names.join(', ')}${more}. To delete ${which}: ${commands}`;
  };
  return left.length > 0 ? [told(Infinity, Infinity), told(MAX_DESCRIBED, MAX_IN_COMMAND)] : undefined;
}
