/** Rollouts whose trouble is outside the workload, or before it. */
import { expect, test } from '@jest/globals';
import { applySecret } from '../support/access.js';
import { asHook } from '../support/annotated.js';
import { edit, rests } from '../support/attempts.js';
import { secret } from '../support/data.js';
import { configMap, holding } from '../support/verbatim.js';
import { eventually } from '../support/wait.js';
import { job, NO_IMAGE, running, saysMeanwhile, workload } from '../support/workloads.js';
import { useRunner } from './support/harness.js';

const { namespace } = useRunner('fixes');

test.concurrent('a deadline that had passed before a fix in another object does not fail that fix', async () => {
  const container = { envFrom: [{ configMapRef: { name: 'late' } }] };
  const needy = workload('Deployment', 'late', { container, spec: { progressDeadlineSeconds: 2 } });
  const chart = await namespace.applyChart('late', { ...holding(needy), backOffLimit: 0 });
  expect((await rests(chart)).message).toContain('has passed its deadline');

  expect((await edit(chart, holding(needy, configMap('late')))).reason).toBe('Deployed');
});

test.concurrent('status names a hook whose pod cannot start, while Helm waits for it', async () => {
  const hook = asHook('pre-install', job('migrate', ''));
  Object.assign(hook.spec.template.spec.containers[0], NO_IMAGE);
  const chart = await namespace.applyChart('hooked', { ...holding(hook), timeout: 60 });

  await saysMeanwhile(chart, /The hook Job .*migrate: pod migrate-.*ErrImageNeverPull/);
  await namespace.kubectl('delete', 'job/migrate');
});

test.concurrent(
  "a crash shows neither a Secret that is not the chart's, nor that of a revision which was given up",
  async () => {
    await applySecret(namespace, 'by-hand', { BY_HAND: 'made-by-hand-1' });
    const script = `const text = 'with ' + process.env.BY_HAND + ' and ' + process.env.OWN;
    console.log(text); fs.writeFileSync('/dev/termination-log', text); process.exit(3)`;
    const envFrom = ['by-hand', 'leaky'].map((name) => ({ secretRef: { name } }));
    const holds = (OWN: string) =>
      holding(
        { ...secret('leaky'), stringData: { OWN } },
        workload('Deployment', 'leaky', { container: { ...running(script), envFrom } }),
      );
    const chart = await namespace.applyChart('leaky', holds('first-password'));
    const first = await saysMeanwhile(chart, /exited with code 3 \(Error: with \[redacted\] and \[redacted\]\)/);

    await chart.apply(holds('second-password'));

    const { jobName } = await chart.until('start the next Job', (status) => status.jobName !== first.jobName);
    await eventually(async () =>
      expect(await namespace.jobLog(jobName)).toContain('/main | with [redacted] and [redacted]'),
    );
    expect(await namespace.jobLog(jobName)).not.toMatch(/-password|by-hand-1/);
  },
);
