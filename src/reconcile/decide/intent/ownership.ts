/** Whose a release is, as far as the HelmCharts' status says. */
import type { HelmChart } from '../../../api/chart.js';
import { keyOf } from '../../../api/key.js';
import type { StatusRecord } from '../../../api/status/record.js';
import type { Goal } from '../goal.js';
import type { Observed } from '../observed.js';

/** In words, the other HelmChart that owns the release. If two have deployed it, as after a restore, the older one does. */
export function ownerOf({ chart, turnFor }: Observed, record: StatusRecord, { release }: Goal): string | undefined {
  const age = ({ metadata }: HelmChart): string => `${metadata.creationTimestamp} ${keyOf(metadata)}`;
  const owner = turnFor(release).owners.find((other) => !record.release?.digest || age(other) < age(chart));
  // Whoever names a release must not learn from that what another namespace has.
  const isNear = owner?.metadata.namespace === chart.metadata.namespace;
  return (
    owner &&
    (isNear
      ? `HelmChart ${keyOf(owner.metadata)}`
      : "a HelmChart in another namespace, which the labels of Helm's record name")
  );
}
