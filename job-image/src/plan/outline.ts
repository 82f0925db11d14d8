/** The lines with which an upgrade's log begins. They come from the two manifests alone. It is pure. */
import { byId } from '../objects/change.js';
import { nameOf, type KubeObject } from '../objects/manifest.js';
import type { Review } from './review.js';

const MAX_LISTED = 50;

export function outlineOf({ release, survey, removed, losses, immutables }: Review, chart: string): string[] {
  const former = byId(survey.stored);
  const recreated = new Set(immutables.recreations.map(({ object }) => object.id));
  const line = (verb: string, object: KubeObject): string => `  ${verb} ${nameOf(object)}`;
  const lines = [
    ...[...losses.map(({ object }) => object), ...removed].map((object) => line('remove', object)),
    ...[...byId(survey.rendered).values()].flatMap((object) => {
      if (recreated.has(object.id)) return line('recreate', object);
      if (!survey.live.has(object.id)) return line('add', object);
      return former.get(object.id)?.yaml.trim() === object.yaml.trim() ? [] : line('change', object);
    }),
  ];
  const from = release.base && ` from version ${release.base.record.chart.metadata.version}`;
  return [
    `${from ? 'Upgrading to' : 'Installing'} ${chart}${from ?? ''}${lines.length > 0 ? ':' : ', with no change of the manifest.'}`,
    ...lines.slice(0, MAX_LISTED),
    ...(lines.length > MAX_LISTED ? [`  and ${lines.length - MAX_LISTED} more`] : []),
  ];
}
