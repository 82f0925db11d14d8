const SECONDS_IN: Record<string, number> = { ns: 1e-9, us: 1e-6, µs: 1e-6, ms: 1e-3, s: 1, m: 60, h: 3600 };
const PART = String.raw`([0-9]*\.?[0-9]+)(ns|us|µs|ms|s|m|h)`;
const DAY = 86_400;

/** Whole seconds, or a Go duration such as `1h30m`. */
export const DURATION = new RegExp(`^([0-9]+|(${PART})+)$`);

export const DURATION_RULE = 'must be whole seconds or a duration such as 10m, above zero and at most 24h';

/** In whole seconds, or undefined if it is no duration, or is zero or too long. */
export function parseDuration(duration: number | string, maxDays = 1): number | undefined {
  const text = String(duration);
  if (!DURATION.test(text)) return undefined;
  const parts = [...text.matchAll(new RegExp(PART, 'g'))];
  const seconds = parts.length
    ? parts.reduce((sum, [, count, unit = 's']) => sum + Number(count) * (SECONDS_IN[unit] ?? NaN), 0)
    : Number(text);
  return seconds > 0 && seconds <= maxDays * DAY ? Math.max(Math.round(seconds), 1) : undefined;
}
