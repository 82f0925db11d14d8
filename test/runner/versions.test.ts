import { expect, test } from '@jest/globals';
import { RUN_ANNOTATION } from '../support/helm-chart.js';
import { startRepository } from '../support/repository.js';
import { useRunner } from './support/harness.js';

const { namespace } = useRunner('versions');

const deployedVersion = async (chart) => (await chart.ready()).release.chartVersion;

/** A chart at 1.0.0, whose values were edited after 1.1.0 came out. */
async function editedAfterNewerRelease(name, version) {
  const repository = await startRepository();
  await repository.publish('1.0.0');
  const chart = await namespace.installChart(name, { repo: repository.url, version });
  await repository.publish('1.1.0');
  await chart.apply({ set: { colour: 'red' } });
  return chart;
}

test.concurrent(
  'with no version, a values edit keeps the deployed one, and a run for the latest moves it',
  async () => {
    const chart = await editedAfterNewerRelease('unpinned', undefined);
    expect(await deployedVersion(chart)).toBe('1.0.0');

    await chart.annotate(RUN_ANNOTATION, 'latest');
    const status = await chart.until('deploy revision 3', ({ release }) => release.revision === 3);
    expect(status.release.chartVersion).toBe('1.1.0');
  },
);

test.concurrent(
  'with a range, a values edit keeps the deployed version, and an edit of the range moves it',
  async () => {
    const chart = await editedAfterNewerRelease('range', '1.x');
    expect(await deployedVersion(chart)).toBe('1.0.0');

    await chart.apply({ version: '>=1.0.0 <2.0.0' });
    expect(await deployedVersion(chart)).toBe('1.1.0');
  },
);

test.concurrent("a new version's defaults take effect beside the user's partial values", async () => {
  const repository = await startRepository();
  await repository.publish('1.0.0', { colour: 'blue', size: 'small' });
  await repository.publish('2.0.0', { colour: 'green', size: 'large' });
  const spec = { repo: repository.url, version: '1.0.0', valuesContent: 'colour: red' };
  const chart = await namespace.installChart('new-default', spec);

  await chart.annotate('example.test/note', 'hello');
  await chart.apply({ version: '2.0.0' });
  await chart.ready();

  expect(await chart.values()).toEqual({ colour: 'red', size: 'large' });
});

test.concurrent.each([
  ['chart: stable/echo', 'prefix', { chart: 'stable/echo', repo: undefined }],
  ['repo: stable', 'alias', { chart: 'echo', repo: 'stable' }],
])('%s installs from the configured stable repository', async (_, name, spec) => {
  const chart = await namespace.applyChart(`stable-${name}`, spec);

  expect(await deployedVersion(chart)).toBe('0.1.0');
});
