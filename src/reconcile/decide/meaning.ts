/** From a HelmChart as it is stored to what it means. All else in `decide` sees only that. */
import type { Attempt } from '../../api/status/memory.js';
import { readRecord, withRecord } from '../../api/status/record.js';
import { effectiveChart } from '../../job/effective.js';
import { digestsOf, specDigestOf } from '../../job/inputs.js';
import { InvalidInput, orInvalid } from '../../job/validation/invalid.js';
import { nullsIn, withNulls } from '../../job/values/dropped-nulls.js';
import { appliedBy, inputsOf } from './goal.js';
import type { Observed } from './observed.js';
import { withPresentDigests, type Inputs } from './present-digests.js';

export function interpret<T extends Inputs>(seen: T): T & Pick<Observed, 'predatesNullSupport'> {
  const { chart, related } = seen;
  const meaningOf = (each: T): T => withPresentDigests({ ...each, chart: effectiveChart(each.chart, each.related) });
  const [spec, config] = [
    withNulls(chart.spec, nullsIn(chart.metadata)),
    withNulls(related.config, related.configNulls),
  ];
  const stored = meaningOf(seen);
  const { attempt, predatesNullSupport } = readRecord(stored.chart);
  if (spec === chart.spec && config === related.config) {
    // No null has been missed, so one that comes later is a change.
    return predatesNullSupport
      ? { ...stored, chart: withRecord(stored.chart, { predatesNullSupport: undefined }) }
      : stored;
  }
  // Upgrading the controller reruns no chart, so the nulls that an earlier one has missed wait for the next change.
  if (predatesNullSupport && attempt && isUpToDate(attempt, stored)) return { ...stored, predatesNullSupport };
  return meaningOf({ ...seen, chart: { ...chart, spec }, related: { ...related, config } });
}

/** Undefined if the chart's values cannot be gathered. */
export function currentInputs(seen: Inputs): string | undefined {
  return inputsIn(interpret(seen));
}

/** Whether status has yet to answer the chart's inputs. Its generation does not tell, since a Secret changes none. */
export function isBehind(seen: Inputs): boolean {
  const meant = interpret(seen);
  const applied = appliedBy(meant.chart, readRecord(meant.chart).attempt);
  return !applied || applied !== inputsIn(meant);
}

function isUpToDate(attempt: Attempt, seen: Inputs): boolean {
  if (attempt.action === 'Rollback') return attempt.digest === specDigestOf(seen.chart.spec, seen.related);
  return inputsOf(attempt) === inputsIn(seen);
}

function inputsIn({ chart, related }: Inputs): string | undefined {
  const digests = orInvalid(() => digestsOf(chart, related, readRecord(chart).attempt?.run));
  return digests instanceof InvalidInput ? undefined : inputsOf(digests);
}
