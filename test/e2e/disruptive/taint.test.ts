import { afterAll, expect, test } from '@jest/globals';
import { kubectl } from '../../support/command.js';
import { useSandbox } from '../../support/sandbox.js';

const TAINT = 'example.test/maintenance:NoSchedule';

const { namespace } = useSandbox('taint');

const taint = () => kubectl(['taint', 'nodes', '--all', '--overwrite', TAINT]);
const untaint = () => kubectl(['taint', 'nodes', '--all', `${TAINT}-`]);

// Only a failed test leaves a taint to remove.
afterAll(() => untaint().catch(() => undefined));

test('a taint that keeps the Job off every node is named, and the chart installs once it is gone', async () => {
  await taint();
  const chart = await namespace.applyChart('unschedulable');

  expect((await chart.reaches('JobBlocked')).message).toContain('untolerated taint');

  await untaint();
  await chart.ready();
});
