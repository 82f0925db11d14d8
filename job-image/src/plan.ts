/** Works out what an upgrade would do, and changes no object. */
import { dryRun, withLocalChart } from './chart.js';
import { crdsOf } from './crds.js';
import { compare, formerSecrets, summarize, unifiedDiff, type Change } from './diff.js';
import { previewApply } from './drift.js';
import { namedIn, nameOf, type LiveObject } from './objects.js';
import { isOurs } from './ownership.js';
import { describeRelease, prepare } from './release.js';
import type { Run } from './run.js';

export async function plan(given: Run): Promise<void> {
  const { history, log, report, request } = given;
  const { revisions, current } = await prepare(given);
  // A revision that has yet to pass its tests is not done with.
  if (isOurs(current, request) && !request.options.test) {
    log.info(`Revision ${current?.number} was made from these inputs: nothing to approve.`);
    await describeRelease(given);
    return;
  }

  const { run, digest } = await withLocalChart(given);
  const next = await dryRun(run, run.args);
  // The revision that Helm itself would compare with.
  const base = revisions.find(({ status }) => status === 'deployed') ?? revisions[0];
  const last = base && base.status !== 'uninstalled' ? await history.read(base) : undefined;
  log.hide(formerSecrets(last?.config, next.config, (text) => log.redact(text)));

  const objectsOf = async (manifest = ''): Promise<LiveObject[]> =>
    (await namedIn(manifest)).map(({ object }) => object);
  const changes = [
    ...(await crdChanges(run, !last)),
    ...compare(await objectsOf(last?.manifest), await objectsOf(next.manifest), request.release.namespace),
  ];
  for (const change of changes) log.info(await unifiedDiff(change, (text) => log.redact(text)));
  if (changes.length === 0) log.info('No object changes.');
  for (const hook of await namedIn((next.hooks ?? []).map(({ manifest }) => manifest).join('\n---\n'))) {
    log.info(`The chart has a hook, which is not compared: ${nameOf(hook.object)}`);
  }
  report.plan = { ...summarize(changes), chartVersion: next.chart.metadata.version, chartDigest: digest };
}

async function crdChanges(run: Run, isInstall: boolean): Promise<Change[]> {
  const { crdPolicy = 'Create' } = run.request.options;
  if (crdPolicy === 'Skip' || (crdPolicy === 'Create' && !isInstall)) return [];
  const changes: Change[] = [];
  for (const crd of await crdsOf(run)) {
    const exists = await run.api.find(crd.path);
    const preview = exists && crdPolicy === 'Update' ? await previewApply(run.api, crd, 'helm') : undefined;
    if (!exists) changes.push({ after: crd.object });
    else if (preview) changes.push(...compare([preview.live], [preview.wanted], ''));
  }
  return changes;
}
