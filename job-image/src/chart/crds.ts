/** The chart's crds/. Helm 3 creates those that are missing at an install, Helm 4 applies them all, and neither updates them. */
import { setTimeout as sleep } from 'node:timers/promises';
import { POST_RENDERER_FLAG } from '../../../src/api/runner.js';
import { Failure } from '../failure.js';
import { scratchFolder } from '../io/scratch.js';
import { isServed, type Served } from '../objects/live.js';
import { CRD, nameOf, objectsIn, type ManifestObject } from '../objects/manifest.js';
import type { ReleaseRecord } from '../release/history.js';
import type { Run } from '../run.js';
import { crdsIn, hasSubchartCrds, readableCrdsIn, withOnlyCrds, type ChartFiles } from './archive.js';
import { template } from './render.js';

const POLL_MS = 100;

interface Crd {
  status?: { conditions?: { type: string; status: string }[] | null };
}

export function crdNamesIn(files: ChartFiles): string[] {
  return readableCrdsIn(files).map(({ metadata }) => metadata.name);
}

/** Helm's record has the files of the chart itself, and none of its subcharts'. */
export function storedCrdNames({ chart }: ReleaseRecord): string[] {
  const files = (chart.files ?? []).filter(({ name }) => name.startsWith('crds/'));
  return crdNamesIn(new Map(files.map(({ name, data }) => [name, Buffer.from(data ?? '', 'base64')])));
}

export async function enabledCrds(run: Run): Promise<Served[]> {
  return (await run.cluster.locate(await crdsToInstall(run))).filter(isServed);
}

/** Those that Helm would install with these values. */
export async function crdsToInstall(run: Run): Promise<ManifestObject[]> {
  const { files } = await run.source.fetch();
  // Only Helm can say which subcharts are enabled. The copy that it gets has no templates, so none can fail.
  const unpatched = {
    ...run,
    args: { ...run.args, flags: run.args.flags.filter((flag) => flag !== POST_RENDERER_FLAG) },
  };
  return hasSubchartCrds(files)
    ? objectsIn(
        await template(unpatched, run.source.args.with(0, scratchFolder(withOnlyCrds(files))), ['--include-crds']),
      )
    : crdsIn(files);
}

/**
 * The CRDs that the runner has to apply in Helm's place, or undefined if Helm may be left to it.
 * `overwrites` is for an install by server-side apply, which would replace a CRD that exists with the chart's copy.
 */
export async function crdsToApply(run: Run, overwrites: boolean): Promise<Served[] | undefined> {
  const { cluster, request, source } = run;
  const { crdPolicy = 'Create' } = request.options;
  if (crdPolicy === 'Update') return enabledCrds(run);
  if (crdPolicy === 'Skip' || !overwrites) return undefined;
  const live = await cluster.lookUp(await cluster.locate(readableCrdsIn((await source.fetch()).files)));
  return live.size > 0 ? (await enabledCrds(run)).filter(({ id }) => !live.has(id)) : undefined;
}

export async function applyCrds(run: Run, crds: Served[]): Promise<void> {
  for (const crd of crds) {
    await untilServed(run, crd, await run.api.apply<Crd>(crd.path, crd.yaml));
    run.log.info(`Applied ${nameOf(crd)}.`);
  }
}

/** If the object that was just written is a CRD, waits for its kind. */
export async function untilServed({ api, cluster, request }: Run, crd: Served, written: Crd = {}): Promise<void> {
  if (crd.kind !== CRD) return;
  const deadline = Date.now() + 1000 * request.timeoutSeconds;
  let live = written;
  while (!live.status?.conditions?.some((each) => each.type === 'Established' && each.status === 'True')) {
    if (Date.now() > deadline) throw new Failure(`${nameOf(crd)} was applied, but is not served`, 'MissingAPI');
    await sleep(POLL_MS);
    live = await api.get<Crd>(crd.path);
  }
  cluster.forgetDiscovery();
}
