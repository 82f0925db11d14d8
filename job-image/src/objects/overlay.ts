/**
 * Kubernetes merges ports by their number, and cannot tell that two fields exclude each other. So after some edits by
 * hand, an apply would give an invalid object. This lays the chart's object over the live one instead. It is pure.
 */
import { isContainer, own } from './json-patch.js';

/**
 * What the chart sets, and whatever else is live. Items of a list go by their names.
 * At the `whole` paths, which are written as the API server writes fields, the chart's value stands alone.
 */
export function overlay(live: unknown, chart: unknown, whole: string[] = [], path = ''): unknown {
  if (whole.includes(path)) return chart ?? live;
  if (isEmpty(chart)) return live;
  if (Array.isArray(chart)) return Array.isArray(live) ? overlayList(live, chart, whole, path) : chart;
  if (!isContainer(chart) || !isContainer(live)) return chart;
  const laid = Object.entries(chart).map(([key, value]): [string, unknown] => [
    key,
    overlay(own(live, key), value, whole, path ? `${path}.${key}` : key) ?? value,
  ]);
  return { ...live, ...Object.fromEntries(laid.filter(([, value]) => value !== null)) };
}

/** What holds a field that clashes, as in `spec.strategy` for `spec.strategy.rollingUpdate`. */
export function holderOf(field: string): string {
  return field.replace(/\.[^.]*$/, '');
}

/** The JSON Pointer of all that a clash of this field can involve: its holder, or the list that its holder is in. */
export function scopeOf(field: string): string {
  return `/${holderOf(field)
    .replace(/\[\d+\]$/, '')
    .replaceAll(']', '')
    .replace(/[.[]/g, '/')}`;
}

export function isEmpty(value: unknown): boolean {
  return isContainer(value) ? Object.keys(value).length === 0 : value === null || value === undefined || value === '';
}

function overlayList(live: unknown[], chart: unknown[], whole: string[], path: string): unknown[] {
  const nameOf = (item: unknown): unknown => (isContainer(item) ? item.name : undefined);
  if (!chart.every(nameOf)) return chart;
  // A name may be there twice, as in `env`.
  const unmatched = [...chart];
  const laid = live.map((item, index) => {
    const at = unmatched.findIndex((other) => nameOf(other) === nameOf(item));
    return at < 0 ? item : overlay(item, unmatched.splice(at, 1)[0], whole, `${path}[${index}]`);
  });
  return [...laid, ...unmatched];
}
