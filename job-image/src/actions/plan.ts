/** Works out what an upgrade would do, and changes no object. */
import { chartMetadata, dryRun, lacksKind, renderOffline, withLocalChart } from '../chart/source.js';
import { crdsOf } from '../chart/crds.js';
import { compare, formerSecrets, summarize, unifiedDiff, type Change } from '../objects/diff.js';
import { previewApply } from '../objects/drift.js';
import type { ReleaseRecord } from '../release/history.js';
import { namedIn, nameOf, type LiveObject } from '../objects/manifest.js';
import { isOurs } from '../release/ownership.js';
import { prepare, reportRelease } from '../release/observe.js';
import { warn, type Run } from '../run.js';
import { secretsHaveMoved } from '../release/secret-keys.js';

type Rendered = Pick<ReleaseRecord, 'config' | 'manifest' | 'hooks'> & { version: string };

export async function plan(given: Run): Promise<void> {
  const { history, log, report, request } = given;
  const { revisions, current } = await prepare(given);
  // A revision that has yet to pass its tests is not done with.
  if (isOurs(current, request) && !request.options.test) {
    log.info(`Revision ${current?.number} was made from these inputs: nothing to approve.`);
    await reportRelease(given);
    return;
  }

  const { run, digest } = await withLocalChart(given);
  // The revision that Helm itself would compare with.
  const base = revisions.find(({ status }) => status === 'deployed') ?? revisions[0];
  const last = base && base.status !== 'uninstalled' ? await history.read(base) : undefined;
  const crds = await crdChanges(run, !last);
  const next = await render(run, !!last, crds.length > 0);

  const objectsOf = async (manifest = ''): Promise<LiveObject[]> =>
    (await namedIn(manifest)).map(({ object }) => object);
  const changes = [
    ...crds,
    ...compare(await objectsOf(last?.manifest), await objectsOf(next.manifest), request.release.namespace),
  ];
  const redact = (text: string): string => log.redact(text);
  // Before the former values are hidden, since that is a guess which would blank the names of what is removed.
  report.plan = { ...summarize(changes, redact), chartVersion: next.version, chartDigest: digest };

  log.hide(formerSecrets(last?.config, next.config, redact, await secretsHaveMoved(run, base)));
  for (const change of changes) log.info(await unifiedDiff(change, redact));
  if (changes.length === 0) log.info('No object changes.');
  for (const hook of await namedIn((next.hooks ?? []).map(({ manifest }) => manifest).join('\n---\n'))) {
    log.info(`The chart has a hook, which is not compared: ${nameOf(hook.object)}`);
  }
}

async function render(run: Run, isUpgrade: boolean, bringsCrds: boolean): Promise<Rendered> {
  try {
    const record = await dryRun(run, run.args);
    return { ...record, version: record.chart.metadata.version };
  } catch (error) {
    if (!bringsCrds || !lacksKind(error)) throw error;
    warn(
      run,
      'PlanApproximate',
      'The chart uses CRDs that it has yet to apply, so it was rendered without the cluster.',
    );
    return { manifest: await renderOffline(run, isUpgrade), version: (await chartMetadata(run)).version };
  }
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
