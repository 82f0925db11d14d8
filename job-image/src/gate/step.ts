/** Gathers what the rule on data needs to know of a step. */
import type { ChartFiles } from '../chart/archive.js';
import { crdNamesIn } from '../chart/crds.js';
import { droppedIn, type Survey } from '../objects/change.js';
import { isServed, type Live, type Located } from '../objects/live.js';
import { isCrd, manifestOf } from '../objects/manifest.js';
import { adoptedByFailures } from '../release/adoptions.js';
import type { ReleaseContext } from '../release/context.js';
import type { Revision } from '../release/record/history.js';
import { hooksOf, type Hook, type ReleaseRecord } from '../release/record/record.js';
import type { KeptBecause, Step } from './rules.js';

export interface Circumstances {
  revisions: Revision[];
  needsOwner?: Step['needsOwner'];
  /** All the hooks of the revision that the step makes, whether it runs them or not. */
  nextHooks?: Located[];
  /** The hooks of the revision that it replaces. */
  formerHooks?: Hook[];
  /** The names of the CRDs that the chart has in crds/. */
  shippedCrds?: string[];
  /** By id, the objects that this Job has seen before the revision that it now undoes. */
  adopted?: string[];
}

export async function stepFor(context: ReleaseContext, survey: Survey, circumstances: Circumstances): Promise<Step> {
  const { action, chart, release, options, defaultDeletionPolicy } = context.request;
  const { revisions, needsOwner, nextHooks = [], shippedCrds = [], adopted = [] } = circumstances;
  const dropped = droppedIn(survey);
  const formerHooks = dropped.length > 0 ? await locateHooks(context, circumstances.formerHooks) : [];
  const neededAndOwned = survey.rendered.filter(isServed).flatMap((object) => {
    const metadata = survey.live.get(object.id);
    return metadata?.ownerReferences ? { ...object, metadata } : [];
  });
  const ids = new Set(dropped.map(({ id }) => id));
  const leaving: Live = new Map([...survey.live].filter(([id]) => ids.has(id)));
  const found = await adoptedByFailures(context, revisions, leaving);
  const shipped = dropped.filter((object) => isCrd(object) && shippedCrds.includes(object.metadata.name));
  return {
    release,
    leaving,
    needed: [...survey.rendered, ...nextHooks],
    neededAndOwned,
    formerHooks: new Set(formerHooks.map(({ id }) => id)),
    neededNamespaces: [chart.namespace, ...(action === 'Uninstall' ? [] : [release.namespace])],
    hooks: new Set(survey.hooks.map(({ id }) => id)),
    protections: new Map([
      ...[...found, ...adopted].map((id): [string, KeptBecause] => [id, 'Adopted']),
      ...shipped.map(({ id }): [string, KeptBecause] => [id, 'ShippedCrd']),
    ]),
    needsOwner,
    takesOwnership: options.takeOwnership,
    defaultDeletionPolicy,
  };
}

export function locateHooks({ cluster }: ReleaseContext, hooks: Hook[] = []): Promise<Located[]> {
  return cluster.objectsIn(manifestOf(hooks.map(({ manifest }) => manifest)));
}

/** The hooks that this kind of step runs. `disableHooks` does not stop the tests. */
export function hooksRunBy(
  context: ReleaseContext,
  record: Pick<ReleaseRecord, 'hooks'>,
  step: Parameters<typeof hooksOf>[1],
): Promise<Located[]> {
  return locateHooks(context, context.request.options.disableHooks && step !== 'test' ? [] : hooksOf(record, step));
}

/** Those in crds/. Helm's record has the files of the chart itself, and none of its subcharts'. */
export function storedFilesOf({ chart }: ReleaseRecord): ChartFiles {
  const files = (chart.files ?? []).filter(({ name }) => name.startsWith('crds/'));
  return new Map(files.map(({ name, data }) => [name, Buffer.from(data ?? '', 'base64')]));
}

export function storedCrdNames(record: ReleaseRecord): string[] {
  return crdNamesIn(storedFilesOf(record));
}
