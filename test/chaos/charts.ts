/**
 * Takes each chart archive in a folder through an install, an upgrade, a check, two plans and an uninstall. NAME.yaml beside
 * NAME-VERSION.tgz gives its values. The charts' pods never start. See docs/internals/testing.md.
 */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import { annotate, CHECKED, checkOnce, rests } from '../support/attempts.js';
import { kubectl, run } from '../support/command.js';
import { Controller } from '../support/controller.js';
import { IMAGES } from '../support/environment.js';
import { condition, RUN_ANNOTATION } from '../support/helm-chart.js';
import { Namespace, unique } from '../support/namespace.js';
import { listen } from '../support/server.js';

const { positionals, values } = parseArgs({ allowPositionals: true, options: { helm3: { type: 'boolean' } } });
const [folder, pattern = ''] = positionals;
const archives = readdirSync(folder).filter((name) => name.endsWith('.tgz') && new RegExp(pattern).test(name));
const home = new Namespace(unique('charts'));
const server = createServer((request, response) => response.end(readFileSync(join(folder, basename(request.url)))));
const url = `http://${await listen(server)}`;

const create = ({ name }: Namespace) => home.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
const crds = async () => (await kubectl(['get', 'crds', '--output=name'])).split('\n').filter(Boolean);

const PATCHED = 'example.test/patched';

/** The changed lines that are not about the label. A chart with random values changes some keys without any patch. */
function linesBeyond(patched: string, unpatched: string) {
  const changed = (diff: string) => diff.match(/^[-+](?![-+]{2} ).*/gm) ?? [];
  const keyOf = (line: string) => line.split(': ')[0];
  const random = new Set(changed(unpatched).map(keyOf));
  return changed(patched).filter((line) => !/patched|^. +labels:/.test(line) && !random.has(keyOf(line)));
}

/** Returns what went wrong, and what the plan would change. */
async function tryChart(archive: string, name: string, target: Namespace) {
  const valuesFile = join(folder, `${name}.yaml`);
  const valuesContent = existsSync(valuesFile) ? readFileSync(valuesFile, 'utf8') : '';
  const chart = await home.applyChart(name, {
    ...{ chart: `${url}/${archive}`, repo: undefined, valuesContent, targetNamespace: target.name },
    ...{ ...CHECKED, driftPolicy: 'Detect', wait: false, backOffLimit: 0, timeout: 60 },
    jobImage: values.helm3 ? IMAGES.jobWithHelm3 : undefined,
  });
  const installed = await rests(chart);
  if (installed.reason !== 'Deployed') {
    await chart.delete();
    const args = ['install', name, join(folder, archive), '--values=-', '--timeout=20s', `--namespace=${target.name}`];
    const byHand = await run('helm', args, { input: valuesContent }).catch(() => undefined);
    await target.helm('uninstall', name, '--no-hooks', '--ignore-not-found');
    return { result: byHand ? 'FAILED' : 'skipped', notes: [installed.message] };
  }

  const upgraded = await annotate(chart, RUN_ANNOTATION, 'upgrade');
  const drift = condition(await checkOnce(chart), 'Drifted');
  await chart.apply({ approval: 'Manual' });
  const { plan, message } = await annotate(chart, RUN_ANNOTATION, 'again');
  const diff = plan?.changes.length ? await home.kubectl('logs', `job/${plan.jobName}`) : '';
  await chart.apply({ commonMetadata: { labels: { [PATCHED]: 'yes' } } });
  const patched = await rests(chart);
  const beyondLabel = patched.plan
    ? linesBeyond(await home.kubectl('logs', `job/${patched.plan.jobName}`), diff)
    : [patched.message];
  await chart.delete();
  const left = await target.list(
    'all,configmaps,secrets,serviceaccounts',
    '--selector=app.kubernetes.io/managed-by=Helm',
  );
  const faults = [
    (upgraded.reason !== 'Deployed' || upgraded.release.revision !== 2) && upgraded.message,
    drift.reason !== 'NoDrift' && `${drift.reason}: ${drift.message}`,
    (!plan || plan.risks || plan.add + plan.remove > 0) && message,
    ...beyondLabel.map((line) => `A label changes more: ${line}`),
    ...left
      .filter(
        ({ metadata: { annotations = {} } }) =>
          annotations['meta.helm.sh/release-name'] && !annotations['helm.sh/resource-policy'],
      )
      .map(({ kind, metadata }) => `${kind} ${metadata.name} is left`),
  ].filter(Boolean);
  return {
    result: faults.length > 0 ? 'FAILED' : diff ? 'changes' : 'ok',
    notes: [...faults, ...(diff.match(/^[-+].*/gm) ?? [])],
  };
}

await create(home);
const controller = new Controller(home, {});
await controller.install();
const results = [];
// One at a time, since they bring webhooks, aggregated APIs and the same CRDs.
for (const archive of archives) {
  const name = archive.replace(/-v?\d+\.\d+\.\d+.*/, '');
  const target = new Namespace(unique('target'));
  const before = await crds();
  await create(target);
  await target.apply({
    apiVersion: 'v1',
    kind: 'ResourceQuota',
    metadata: { name: 'none' },
    spec: { hard: { pods: 0 } },
  });
  const { result, notes } = await tryChart(archive, name, target).catch(({ message }) => ({
    result: 'FAILED',
    notes: [message],
  }));
  console.log([`${result.padStart(7)}  ${archive}`, ...notes].join('\n         '));
  results.push(result);
  // Other tests may be adding CRDs too.
  const rendered = await run('helm', ['template', join(folder, archive), '--include-crds']).catch(() => '');
  const added = (await crds()).filter((crd) => !before.includes(crd) && rendered.includes(basename(crd)));
  await kubectl(['delete', `namespace/${target.name}`, ...added, '--wait=false']);
  if (added.length > 0) await kubectl(['delete', ...added, '--ignore-not-found']);
}
await controller.uninstall();
await kubectl(['delete', 'namespace', home.name, '--wait=false']);

for (const result of new Set(results)) console.log(`${result}: ${results.filter((each) => each === result).length}`);
process.exit(results.includes('FAILED') ? 1 : 0);
