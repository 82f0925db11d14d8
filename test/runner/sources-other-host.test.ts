import { copyFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { applySecret } from '../support/access.js';
import { CHECKED, checkAndFollow } from '../support/attempts.js';
import { basic, indexPointingTo, packageEcho, serveCharts } from '../support/chart-server.js';
import { BOTH_HELMS } from '../support/helms.js';
import { approve, planOf } from '../support/plans.js';
import { useRunner } from './support/harness.js';

const { namespace } = useRunner('other-host');

const login = { username: 'reader', password: 'marker-3f9a' };
const [older, newer] = await Promise.all([packageEcho('1.0.0'), packageEcho('1.0.0', '1.1.0')]);

/** A repository behind a login, whose index says that the archives are on another host, which asks for none. */
async function splitRepository(name) {
  const other = await serveCharts(newer);
  const directory = await indexPointingTo(older, other.url);
  const { url } = await serveCharts(directory, { authorization: basic(login) });
  return {
    spec: { repo: url, version: '1.x', authSecret: await applySecret(namespace, name, login) },
    publishNewer: async () =>
      copyFile(join(await indexPointingTo(newer, other.url), 'index.yaml'), join(directory, 'index.yaml')),
    /** The distinct Authorization headers that the other host has got. */
    loginsSeen: () => [...new Set(other.requests.map(({ headers }) => headers.authorization ?? 'none'))],
  };
}

test.concurrent.each(BOTH_HELMS)(
  'under Helm %i, a plan and its upgrade keep authSecret from another host that the index names',
  async (v, jobImage) => {
    const { spec, loginsSeen } = await splitRepository(`planned-${v}`);
    const chart = await namespace.applyChart(`planned-${v}`, { ...spec, jobImage, approval: 'Manual' });

    await approve(chart, await planOf(chart));

    expect(loginsSeen()).toEqual(['none']);
  },
);

test.concurrent.each(BOTH_HELMS)(
  'under Helm %i, crdPolicy Update and a followed range keep authSecret from another host that the index names',
  async (v, jobImage) => {
    const { spec, publishNewer, loginsSeen } = await splitRepository(`followed-${v}`);
    const chart = await namespace.installChart(`followed-${v}`, { ...spec, ...CHECKED, jobImage, crdPolicy: 'Update' });
    await publishNewer();

    expect((await checkAndFollow(chart)).release.chartVersion).toBe('1.1.0');

    expect(loginsSeen()).toEqual(['none']);
  },
);

test.concurrent.each(BOTH_HELMS)(
  'under Helm %i, authPassCredentials sends authSecret to the other host when the chart is downloaded first',
  async (v, jobImage) => {
    const { spec, loginsSeen } = await splitRepository(`passed-${v}`);

    await namespace.installChart(`passed-${v}`, { ...spec, jobImage, crdPolicy: 'Update', authPassCredentials: true });

    expect(loginsSeen()).toEqual([basic(login)]);
  },
);
