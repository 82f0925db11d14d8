/** Which of the things that a CRD would lose are in use. */
import { ApiError } from '../io/api-error.js';
import type { Api } from '../io/api.js';
import type { KubeObject } from '../objects/manifest.js';
import type { Preview } from '../objects/preview.js';
import { lossesOf, prunedFrom, servedIn, type Crd } from './risks/crds.js';

const PAGE_SIZE = 100;

/** If the objects cannot be read, anything may be. */
export async function usedOf(api: Api, { live, wanted }: Preview): Promise<string[]> {
  const losses = lossesOf(live, wanted);
  const { group, names } = (live as Crd).spec ?? {};
  const used = new Set<string>();
  for (const { name } of losses.length > 0 ? servedIn(live) : []) {
    const next = servedIn(wanted).find((each) => each.name === name);
    const usedBy = (object: KubeObject): string[] => {
      if (next) return prunedFrom(object, next).map((path) => `the field ${path} of ${name}`);
      const isWrittenSo = object.metadata.managedFields?.some((each) => each.apiVersion === `${group}/${name}`);
      return isWrittenSo ? [`the version ${name}`] : [];
    };
    const pages = api.pages<KubeObject>(`/apis/${group}/${name}/${names?.plural}`, { pageSize: PAGE_SIZE });
    try {
      for await (const { items } of pages) items.flatMap(usedBy).forEach((each) => used.add(each));
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      return losses;
    }
  }
  return [...used].sort();
}
