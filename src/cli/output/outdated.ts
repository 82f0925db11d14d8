/** Formats the results of `outdated`. */
import { keyOf } from '../../api/key.js';
import { counts, sizeOf } from '../../api/status/changes.js';
import type { Risk } from '../../api/status/status.js';
import { DISTANCES, type Candidate } from '../outdated/costs.js';
import type { OutdatedRow } from '../outdated/outdated.js';
import { planJson } from './previews.js';
import { indent, plain, table, type Paint } from './text.js';

const NOUNS: Record<string, string> = {
  PersistentVolumeClaim: 'claim',
  PersistentVolume: 'volume',
  CustomResourceDefinition: 'CRD',
};

/** How each kind of risk is told, worst first. Those of the version itself have their own words. */
const VERBS: Record<string, string> = {
  Refused: 'fails on',
  DataDeleted: 'deletes',
  Recreated: 'recreates',
  StatefulSetReplaced: 'replaces',
  CrdNarrowed: 'narrows',
  RightsWidened: 'widens',
  ValuesDropped: 'drops values of',
};

/** Charts in `namespace` are printed by name alone. */
export function outdatedText(rows: OutdatedRow[], namespace: string, paint: Paint): string {
  const nameOf = (row: OutdatedRow): string => plain([namespace, ''].includes(row.namespace) ? row.name : keyOf(row));
  const cells = rows.map((row) => [
    nameOf(row),
    plain(row.current ?? '-'),
    ...DISTANCES.map((distance) => plain(row[distance] ?? (row.error ? '?' : '-'))),
    row.error
      ? paint('red', plain(row.error))
      : [row.deprecated && paint('yellow', 'Deprecated.'), row.remark].filter(Boolean).join(' '),
  ]);
  const plans = rows.flatMap((row) => {
    const lines = (row.plans ?? []).map((each) => indent(plain(`${each.version}: ${costOf(each)}`)));
    return lines.length > 0 ? [`${paint('bold', nameOf(row))}:`, ...lines].join('\n') : [];
  });
  return [table([['NAME', 'CURRENT', 'PATCH', 'MINOR', 'MAJOR', 'NOTE'], ...cells]), ...plans].join('\n\n');
}

export function outdatedJson({ plans, ...row }: OutdatedRow): object {
  const asJson = (each: Candidate): object => {
    const { version, error, unreadValues, change } = each;
    return { version, cost: costOf(each), error, unreadValues, plan: change && planJson(change) };
  };
  return { ...row, plans: plans?.map(asJson) };
}

/** As in "deletes 1 claim, recreates 1 StatefulSet, no longer reads 2 of your values". */
export function costOf({ error, remark, change, unreadValues = [] }: Omit<Candidate, 'version'>): string {
  if (error) return `cannot be planned: ${error}`;
  if (!change) return remark ?? 'changes nothing';
  const { plan, risks, restarts } = change;
  const has = (kind: string): boolean => risks.some((risk) => risk.kind === kind);
  const costs = [
    ...(has('Downgrade') ? [`goes down from the deployed ${change.from}`] : []),
    ...Object.entries(VERBS).flatMap(([kind, verb]) => {
      const objects = countedByKind(risks.filter((risk) => risk.kind === kind));
      return objects ? `${verb} ${objects}` : [];
    }),
    ...(restarts.length > 0 ? [`restarts ${counted(restarts.length, 'workload')}`] : []),
    ...(unreadValues.length > 0 ? [`no longer reads ${unreadValues.length} of your values`] : []),
  ];
  if (costs.length > 0) return costs.join(', ');
  const verdict = has('MajorVersion') ? 'no risk but the major version' : 'no risk';
  return sizeOf(plan) > 0 ? `${verdict}, with ${counts(plan)}` : 'changes no object';
}

function countedByKind(risks: Risk[]): string {
  const kinds = risks.map(({ object }) => object.split(' ')[0] ?? '');
  const countOf = (kind: string): number => kinds.filter((each) => each === kind).length;
  return [...new Set(kinds)].map((kind) => counted(countOf(kind), NOUNS[kind] ?? kind)).join(' and ');
}

function counted(count: number, noun: string): string {
  return `${count} ${count === 1 ? noun : noun.replace(/(?<=[^aeiou])y$/, 'ie').replace(/s$/, 'se') + 's'}`;
}
