/** A forecast in the few entries that status has room for, and in the sentences that follow the diff. It is pure. */
import { describeRisk } from '../../../src/api/status/changes.js';
import type { Changes, Risk } from '../../../src/api/status/status.js';
import { describeKept } from '../gate/words.js';
import { differences as patchOf } from '../objects/json-patch.js';
import { nameOf } from '../objects/manifest.js';
import { subjectOf, type Difference } from './difference.js';
import type { Forecast } from './forecast.js';
import { restartsIn } from './risks/risks.js';

/** The whole report has to fit a termination message. */
const MAX_LISTED = 25;
const MAX_NAMED = 5;
const MAX_RISKS = 8;
/** Not those of a pod template, where a new label restarts the pods. */
const VERSION_LABEL = /^\/metadata\/labels\/(helm\.sh~1chart|app\.kubernetes\.io~1version|chart)$/;

export function isRelabelling({ action, before, after, fields = [] }: Difference): boolean {
  if (action !== 'Change' || !before) return false;
  return [...fields, ...patchOf(before, after).map(({ path }) => path)].every((path) => VERSION_LABEL.test(path));
}

export function summarize(forecast: Forecast, risks: Risk[], redact: (text: string) => string): Changes {
  const { differences, kept, refused, untried } = forecast;
  const restarts = restartsIn(forecast);
  const count = (action: string): number => differences.filter((each) => each.action === action).length;
  const weight = ({ action, destructive, hook }: Difference): number =>
    Number(action === 'Remove') + Number(!!destructive) - 2 * Number(!!hook);
  const first = <T>(items: T[]): T[] | undefined => (items.length > 0 ? items.slice(0, MAX_NAMED) : undefined);
  const listed = differences.filter((each) => !isRelabelling(each)).sort((a, b) => weight(b) - weight(a));
  return {
    add: count('Add'),
    change: count('Change'),
    remove: count('Remove'),
    relabel: differences.length - listed.length || undefined,
    keep: kept.length || undefined,
    refuse: refused.length || undefined,
    skip: untried.length || undefined,
    changes: listed.slice(0, MAX_LISTED).map((each) => ({
      action: each.action,
      object: redact(subjectOf(each)),
      destructive: each.destructive || undefined,
      holds: each.holds && redact(each.holds),
      hook: each.hook,
    })),
    kept: first(kept.map(({ object }) => redact(nameOf(object)))),
    untried: first(untried.map(redact)),
    risk: risks.length || undefined,
    risks: risks.length > 0 ? inTurns(risks).slice(0, MAX_RISKS) : undefined,
    restart: restarts.length || undefined,
    restarts: first(restarts.map(redact)),
  };
}

/** The first of each kind, then the second of each, so that a list which is cut short still has every kind. */
export function inTurns(risks: Risk[]): Risk[] {
  const turnOf = (risk: Risk): number => risks.filter(({ kind }) => kind === risk.kind).indexOf(risk);
  return risks.toSorted((a, b) => turnOf(a) - turnOf(b));
}

/** The last lines of the log. */
export function warningsOn(forecast: Forecast, risks: Risk[]): string[] {
  const restarts = restartsIn(forecast);
  return [
    ...(restarts.length > 0 ? [`These will restart: ${restarts.join(', ')}`] : []),
    ...risks.map((risk) => `Risk: ${describeRisk(risk)}`),
  ];
}

export function remarksOn({ differences, kept, untried }: Forecast): string[] {
  const relabelled = differences.filter(isRelabelling).map((each) => subjectOf(each) + (each.hook ? ' (hook)' : ''));
  return [
    ...(differences.length === 0 ? ['No object changes.'] : []),
    ...(relabelled.length > 0 ? [`Only the version labels change in: ${relabelled.join(', ')}`] : []),
    ...kept.map(describeKept),
    ...untried.map((object) => `${object} is untried, since it needs something that comes with this change.`),
  ];
}
