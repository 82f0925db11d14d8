/** Users build job images on a released runner, and may upgrade the controller before they build them again. */
import { expect, test } from '@jest/globals';
import { stalls } from '../support/every-state.js';
import { loadReleased, RELEASED_BUILD_TIMEOUT_MS, RELEASED_FORMATS } from '../support/released.js';
import { expectUninstalled } from '../support/releases.js';
import { useSandbox } from '../support/sandbox.js';

const { namespace } = useSandbox('released-runner');

test.concurrent.each(RELEASED_FORMATS)(
  'the job image of format %i changes nothing, and status says to build it again',
  async (format) => {
    const { images } = await loadReleased(format);
    const chart = await namespace.applyChart(`format-${format}`, { jobImage: images.job });

    expect(await stalls(chart)).toMatchObject({
      reason: 'Unsupported',
      message: expect.stringMatching(/Build the image again/),
    });
    await expectUninstalled(namespace, chart.name);
  },
  RELEASED_BUILD_TIMEOUT_MS,
);
