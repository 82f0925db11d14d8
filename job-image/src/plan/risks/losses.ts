/** The risks that wait for approval whatever `approval` says. All of this is pure. */
import { isDeepStrictEqual } from 'node:util';
import { keyOf } from '../../../../src/api/key.js';
import type { RunnerRequest } from '../../../../src/api/runner/request.js';
import type { FoundRisk } from '../../../../src/api/status/risks.js';
import { isVolume } from '../../gate/rules.js';
import { amountIn } from '../../gate/words.js';
import { isContainer, own } from '../../objects/json-patch.js';
import { nameOf } from '../../objects/manifest.js';
import { bearsOurName } from '../../release/ownership.js';
import type { Recreation } from '../../rollout/recreation.js';
import type { PendingCrd } from '../crd-policy.js';
import type { Loss, Review } from '../review.js';

const MAX_DETAILS = 4;

export function lossRisksOf(review: Review, request: RunnerRequest, chartName: string): FoundRisk[] {
  const recreations = review.immutables.recreations.filter(({ hasFinished }) => !hasFinished);
  return [
    ...valuesDropped(review, request, chartName),
    ...review.losses.map(dataDeleted),
    ...recreations.map(recreated),
  ];
}

export function recreated({ object, fields, keepsPods, expansions }: Recreation): FoundRisk {
  const sizes = expansions.map(({ claim, size }) => `${claim.metadata.name} to ${size}`);
  const message = [
    `is deleted and created again, since ${fields.join(', ') || 'a field'} cannot be changed`,
    keepsPods && 'Its pods are left running',
    sizes.length > 0 && `Its claims are expanded: ${firstOf(sizes)}`,
  ];
  const details = [...fields, ...(keepsPods ? ['keeps pods'] : []), ...sizes];
  return { kind: 'Recreated', object: nameOf(object), message: message.filter(Boolean).join('. '), details };
}

export function crdLoss({ crd, used = [] }: PendingCrd): FoundRisk[] {
  const message = `loses what its objects use: ${firstOf(used)}`;
  return used.length > 0 ? [{ kind: 'DataDeleted', object: nameOf(crd), message, details: used }] : [];
}

/** As in "a, b, c, d, and 2 more". */
export function firstOf(details: string[]): string {
  const more = details.length > MAX_DETAILS ? `, and ${details.length - MAX_DETAILS} more` : '';
  return details.slice(0, MAX_DETAILS).join(', ') + more;
}

/** The keys of `before` that `after` lacks, and whose values are not the chart's defaults anyway. */
export function droppedKeys(before: unknown, after: unknown, defaults: unknown, path = ''): string[] {
  const isMap = (value: unknown): value is Record<string, unknown> => isContainer(value) && !Array.isArray(value);
  if (!isMap(before)) return after === undefined && !isDeepStrictEqual(before, defaults) ? [path] : [];
  if (after !== undefined && !isMap(after)) return [];
  return Object.entries(before).flatMap(([key, value]) => {
    const inner = (map: unknown): unknown => (isMap(map) ? own(map, key) : undefined);
    return droppedKeys(value, inner(after), inner(defaults), path ? `${path}.${key}` : key);
  });
}

/** The approval names each volume, so one that appears after the plan needs another. */
function dataDeleted(loss: Loss): FoundRisk {
  const { object, data, scaledDown } = loss;
  const details = isVolume(object) ? undefined : data.filter(isVolume).map(({ id }) => id);
  const message = `is deleted, with ${amountIn(loss) ?? 'its data'}${scaledDown ? `, as ${scaledDown} is scaled down` : ''}`;
  return { kind: 'DataDeleted', object: nameOf(object), message, details: details?.sort() };
}

/** A HelmChart that adopts a release may simply not know of the values that someone has given it. */
function valuesDropped({ release, next }: Review, request: RunnerRequest, chartName: string): FoundRisk[] {
  const { state, holder, base } = release;
  const isAdoption = state === 'Unmanaged' && !bearsOurName(holder, request);
  if (!isAdoption || base?.revision.status !== 'deployed' || next.isApproximate) return [];
  const { chart, config } = base.record;
  const details = chart.metadata.name === chartName ? droppedKeys(config ?? {}, next.config ?? {}, chart.values) : [];
  const message = `has values that this HelmChart lacks, and would lose them: ${firstOf(details)}`;
  return details.length > 0
    ? [{ kind: 'ValuesDropped', object: `Release ${keyOf(request.release)}`, message, details }]
    : [];
}
