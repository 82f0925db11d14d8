/** When an upgrade may start. */
import { Cron } from 'croner';
import type { Spec } from '../api/spec/spec.js';
import { parseDuration } from '../api/syntax/duration.js';
import { SPEC } from './validation/field.js';
import { InvalidInput } from './validation/invalid.js';

const MAX_DAYS = 7;

/** When the next window opens, or undefined if one is open. Throws InvalidInput for one that cannot be used. */
export function nextOpening({ windows = [] }: Spec, now: number): number | undefined {
  const openings = windows.map(({ start, duration, timeZone }, index) => {
    const refuse = (name: string, cause: string): never => {
      throw new InvalidInput('InvalidSpec', SPEC.at('windows', index, name), cause);
    };
    const timezone = timeZone?.trim() || 'UTC';
    const seconds = parseDuration(duration, MAX_DAYS) ?? refuse('duration', 'must be above zero and at most 168h');
    if (!isZone(timezone)) refuse('timeZone', 'must be the name of a time zone, such as Europe/Berlin');
    const opening = firstAfter(start.trim(), timezone, now - 1000 * seconds);
    if (opening === undefined)
      return refuse('start', 'must be a cron expression of five fields, such as "0 2 * * 1-5"');
    return opening ?? refuse('start', 'names a day that never comes');
  });
  const first = Math.min(...openings);
  return openings.length > 0 && first > now ? first : undefined;
}

/** Null if there is none, and undefined if the expression is bad. */
function firstAfter(expression: string, timezone: string, time: number): number | null | undefined {
  // The library would take a text with a colon for a date.
  if (expression.includes(':')) return undefined;
  try {
    const cron = new Cron(expression, { timezone, mode: '5-part' });
    // In an hour that a clock change repeats, it may answer with the first pass, which is over.
    return (
      cron
        .nextRuns(2, new Date(time))
        .map(Number)
        .find((next) => next > time) ?? null
    );
  } catch {
    return undefined;
  }
}

const zones = new Set<string>();

function isZone(timeZone: string): boolean {
  try {
    // Asking is slow, and there are only a few hundred names.
    if (!zones.has(timeZone.toLowerCase())) new Intl.DateTimeFormat('en', { timeZone });
    zones.add(timeZone.toLowerCase());
    return true;
  } catch {
    return false;
  }
}
