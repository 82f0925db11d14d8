import { expect, test } from '@jest/globals';
import { useRunner } from './support/harness.js';

const { namespace } = useRunner('helm-settings');

test.concurrent('with driver: configmap, a release lives and ends in ConfigMaps, and cannot be moved', async () => {
  const stored = async (kind: string) =>
    (await namespace.list(kind, '--selector=owner=helm,name=stored')).map(({ metadata }) => metadata.labels.status);
  const chart = await namespace.installChart('stored', { driver: 'configmap' });

  await chart.apply({ set: { colour: 'red' } });
  expect((await chart.ready()).release.revision).toBe(2);
  expect(await chart.values()).toMatchObject({ colour: 'red' });
  expect(await stored('configmaps')).toEqual(['superseded', 'deployed']);
  expect(await stored('secrets')).toEqual([]);

  for (const driver of ['secret', undefined])
    await expect(chart.apply({ driver })).rejects.toThrow('spec.driver cannot be changed');

  await chart.delete();
  expect(await stored('configmaps')).toEqual([]);
  await expect(chart.values()).rejects.toThrow('NotFound');
});

test.concurrent("a helmVersion that is not the image's gives a warning, and the chart installs", async () => {
  const chart = await namespace.installChart('older', { helmVersion: 'v3' });

  expect(await chart.event('Unsupported')).toMatchObject({
    type: 'Warning',
    message: expect.stringContaining('helmVersion is v3, but this image has Helm v4'),
  });
});
