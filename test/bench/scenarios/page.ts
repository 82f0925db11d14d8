/**
 * The plugin's page, in Chromium. PAGE_CHART may name a folder with two archives of a chart and a values.yaml, whose
 * upgrade then takes the place of the generated one.
 */
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { basename, join } from 'node:path';
import PQueue from 'p-queue';
import type { Page } from 'playwright-core';
import { launchChromium, servePage } from '../../support/browser.js';
import { kubectl } from '../../support/command.js';
import { NODE_ADDRESS } from '../../support/environment.js';
import { helmChart } from '../../support/helm-chart.js';
import { configMap, holding } from '../../support/verbatim.js';
import { count, figure, median, millis, progress, range, ratio, seconds } from '../figures.js';
import { NAMESPACE, type Stage } from '../stage.js';
import { until } from '../until.js';

const [CHARTS, ROUNDS, LOG_LINES, SCROLL_STEPS] = [5000, 5, 50_000, 300];
/** No controller watches it, so its HelmCharts keep the status that they are given. */
const UNWATCHED = 'many';

export const title = 'The page';

export async function measure(stage: Stage) {
  const browser = await launchChromium();
  const page = await browser.newPage({ viewport: { width: 1366, height: 800 } });
  const lines = (text: string) =>
    holding(
      configMap('lines', {
        text: range(LOG_LINES / 2)
          .map((at) => `${text}${at}\n`)
          .join(''),
      }),
    );
  await planUpgrade(stage, 'lines', lines('a'), lines('b'));
  const upgrade = process.env.PAGE_CHART ? await upgradeIn(process.env.PAGE_CHART) : undefined;
  if (upgrade) await planUpgrade(stage, 'large', ...upgrade.specs);

  const server = await servePage(['--no-open']);
  await page.goto(server.address);
  const diff = await scroll(
    page,
    `${server.origin}/approvals/${NAMESPACE}/${upgrade ? 'large' : 'lines'}`,
    'The diff of each object',
  );
  const log = await scroll(page, `${server.origin}/charts/${NAMESPACE}/lines/log`, 'The log', LOG_LINES);
  await server.stop();

  await copyChart(stage);
  const rounds = [];
  while (rounds.length < ROUNDS) rounds.push(await overview(stage, page, rounds.length));
  await browser.close();
  const [ours, theirs] = ['ours', 'theirs'].map((side) => median(rounds.map((round) => round[side])));
  return [
    ratio(
      `${count(CHARTS)} charts: from starting ui to a full overview / kubectl get -A, median of ${ROUNDS}`,
      [ours, theirs],
      seconds,
      2,
    ),
    figure(
      `From a change to the page, slowest of ${ROUNDS}`,
      Math.max(...rounds.map(({ change }) => change)),
      millis,
      1000,
    ),
    figure(
      `The longest task while scrolling the diff of ${upgrade?.name ?? 'a long ConfigMap'}, ${count(diff.rows)} rows`,
      diff.longest,
      millis,
      200,
    ),
    figure(`The same for a log of ${count(log.rows)} lines`, log.longest, millis, 200),
  ];
}

async function planUpgrade(stage: Stage, name: string, before: object, after: object) {
  progress(`planning ${name}`);
  await stage.deploy(name, { ...before, wait: false });
  await stage.apply(name, { ...after, wait: false, approval: 'Manual' });
  await until(async () => !!(await stage.cluster.charts.get({ namespace: NAMESPACE, name })).status.plan, 500);
}

/** The chart's pods cannot start here, so it gets a namespace that allows none. */
async function upgradeIn(folder: string) {
  await kubectl(['create', 'namespace', 'large']);
  await kubectl(['create', 'quota', 'none', '--hard=pods=0', '--namespace=large']);
  const server = createServer((request, response) => response.end(readFileSync(join(folder, basename(request.url)))));
  await new Promise<void>((resolve) => server.listen(0, NODE_ADDRESS, resolve));
  const archives = readdirSync(folder)
    .filter((name) => name.endsWith('.tgz'))
    .sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
  const valuesContent = readFileSync(join(folder, 'values.yaml'), 'utf8');
  const specOf = (archive: string) => {
    const chart = `http://${NODE_ADDRESS}:${(server.address() as AddressInfo).port}/${archive}`;
    return { chart, repo: undefined, targetNamespace: 'large', valuesContent };
  };
  return {
    name: archives.join(' to ').replaceAll('.tgz', ''),
    specs: [specOf(archives[0]), specOf(archives[1])] as const,
  };
}

/** From top to bottom, a frame for each step. A task below 50 ms is not reported, and counts as 0. */
async function scroll(page: Page, url: string, name: string, leastRows = 1) {
  progress(`scrolling ${url}`);
  await page.goto(url);
  const region = page.getByRole('region', { name });
  await until(async () => (await region.evaluate(({ scrollHeight }) => scrollHeight)) >= 20 * leastRows, 200);
  return page.evaluate<{ longest: number; rows: number }>(`(async () => {
    const region = document.querySelector('.scroller');
    let longest = 0;
    const observer = new PerformanceObserver((list) => list.getEntries().forEach(({ duration }) => (longest = Math.max(longest, duration))));
    observer.observe({ type: 'longtask' });
    const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    for (let step = 0; step <= ${SCROLL_STEPS}; step++) {
      region.scrollTop = (step / ${SCROLL_STEPS}) * region.scrollHeight;
      await frame();
    }
    await frame();
    return { longest, rows: Math.max(...[...region.querySelectorAll('[data-index]')].map((row) => Number(row.dataset.index))) + 1 };
  })()`);
}

/** Each copy has the status of a chart that has had three upgrades. */
async function copyChart(stage: Stage) {
  progress(`creating ${CHARTS} charts`);
  for (let revision = 1; revision <= 3; revision++) await stage.deploy('model');
  const { charts } = stage.cluster;
  const { spec, status } = await charts.get({ namespace: NAMESPACE, name: 'model' });
  const conditions = status.conditions.map((each) => ({ ...each, observedGeneration: 1 }));
  await kubectl(['create', 'namespace', UNWATCHED]);
  const existing = (await charts.list('', {})).length;
  const copy = async (index: number) => {
    const { metadata } = await charts.create(UNWATCHED, helmChart(`chart-${index}`, spec));
    await charts.set(metadata, '/status', { ...status, observedGeneration: 1, conditions });
  };
  await new PQueue({ concurrency: 8 }).addAll(range(CHARTS - existing).map((index) => () => copy(index)));
}

async function overview(stage: Stage, page: Page, round: number) {
  const timed = async (work: () => Promise<unknown>) => {
    const start = performance.now();
    await work();
    return performance.now() - start;
  };
  // A locator would look ever more rarely, and this looks in every frame.
  const shown = (text: string) => page.waitForFunction((wanted) => document.body.textContent.includes(wanted), text);
  await page.goto('about:blank');
  const theirs = await timed(() => kubectl(['get', 'helmcharts', '--all-namespaces']));
  let server: Awaited<ReturnType<typeof servePage>>;
  const ours = await timed(async () => {
    server = await servePage(['--no-open']);
    await page.goto(server.address);
    await shown(`${count(CHARTS)} in all`);
  });
  const change = await timed(async () => {
    const metadata = { annotations: { 'helm.kubedex.com/hold': `round ${round}` } };
    await stage.cluster.charts.merge({ namespace: UNWATCHED, name: `chart-${round}` }, { metadata });
    await shown(`Held: round ${round}`);
  });
  await server.stop();
  return { ours, theirs, change };
}
