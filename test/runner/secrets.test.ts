import { expect, test } from '@jest/globals';
import { ApiError } from '../../src/kube/transport.js';
import { trueConditions } from '../support/helm-chart.js';
import { applyLeaky, expectNowhere, newPassword, RENDER_ERROR } from '../support/leaks.js';
import { inline } from '../support/own-chart.js';
import { startDeleting } from '../support/releases.js';
import { ageKey } from '../support/sops.js';
import { valuesSecret } from '../support/values-objects.js';
import { useRunner } from './support/harness.js';

const { namespace, controller } = useRunner('secrets');

const key = ageKey();

test.concurrent.each([
  ["a template's error", 'render', 'render', 'RenderFailed', RENDER_ERROR],
  ["the API server's refusal", 'apply', 'apply', 'HelmFailed', 'Invalid value: "[redacted]!"'],
  ["a hook's log", 'hook', 'post-install', 'HookFailed', 'cannot log in with [redacted] [redacted]'],
])('a Secret that is quoted in %s is redacted', async (_, name, leak, reason, words) => {
  const { chart, password } = await applyLeaky(namespace, name, leak);
  expect((await chart.reaches(reason)).message).toContain(words);
  await chart.event(reason);
  await expectNowhere(chart, controller, password);
});

test.concurrent("a chart's notes are redacted, and so is its pre-delete hook once the Secret is gone", async () => {
  const { chart, password } = await applyLeaky(namespace, 'leaving', 'pre-delete');
  const { jobName } = await chart.ready();
  expect(await namespace.jobLog(jobName)).toContain('Log in with [redacted] or [redacted]');

  await namespace.kubectl('delete', 'secret', 'leaving');
  await startDeleting(chart);
  expect((await chart.reaches('HookFailed')).message).toContain('cannot log in with [redacted] [redacted]');
  await expectNowhere(chart, controller, password);
});

test.concurrent(
  "secrets that toYaml folds, escapes or renumbers are redacted in a plan's diff and in a log",
  async () => {
    const words = Array.from({ length: 4 }, newPassword);
    const values = `secret:\n  phrase: ${words.slice(0, 3).join(' ')}\n  emoji: "\\U0001F600${words[3]}"\n  pin: 012345670\n`;
    await namespace.apply(valuesSecret('encoded', values));
    const chart = await namespace.applyChart('encoded', {
      ...(await inline({
        'templates/NOTES.txt': '{{ toYaml .Values.secret }}',
        'templates/config.yaml': `
apiVersion: v1
kind: ConfigMap
metadata: { name: encoded-config }
data:
  config.yaml: | {{- toYaml .Values.secret | nindent 4 }}`,
      })),
      valuesSecrets: [{ name: 'encoded' }],
      approval: 'Manual',
    });
    const expectRedacted = async ({ jobName }: { jobName?: string }) => {
      const log = await namespace.jobLog(jobName);
      for (const line of ['phrase: [redacted]', 'emoji: "[redacted]"', 'pin: [redacted]']) expect(log).toContain(line);
      for (const word of words) expect(log).not.toContain(word);
    };

    await expectRedacted(await chart.reaches('AwaitingApproval'));
    await chart.apply({ approval: undefined });
    await expectRedacted(await chart.ready());
  },
);

test.concurrent.each(['binary', 'dotenv', 'ini'])(
  "SOPS's %s format is refused by name, with no Job",
  async (format) => {
    const [text, extension] = {
      binary: ['colour: red\n', 'txt'],
      dotenv: ['a=b\n', 'env'],
      ini: ['[a]\nb=c\n', 'ini'],
    }[format];
    await namespace.apply(valuesSecret(format, { 'values.yaml': await key.encrypt(text, extension), key: key.file }));
    const chart = await namespace.applyChart(format, {
      valuesSecrets: [{ name: format }],
      decryption: { secretName: format },
    });

    const { message } = await chart.reaches('InvalidValues');
    expect(message).toContain(`(Secret ${format}, values.yaml): is in SOPS's ${format} format`);
    expect(await chart.jobs()).toEqual([]);
  },
);

test.concurrent('SOPS with no decryption, then the wrong key, says so, and the right key heals it', async () => {
  const chart = await namespace.applyChart('keys', { valuesContent: await key.encrypt('colour: red\n') });
  expect((await chart.reaches('InvalidValues')).message).toContain('but spec.decryption is not set');
  expect(await chart.jobs()).toEqual([]);

  const wrong = ageKey();
  await namespace.apply(valuesSecret('keys', { old: wrong.file }));
  await chart.apply({ decryption: { secretName: 'keys' } });
  const status = await chart.reaches('DecryptionFailed');
  expect(status.message).toContain('spec.valuesContent cannot be decrypted');
  expect(trueConditions(status)).toContain('Stalled');
  await expectNowhere(chart, controller, wrong.secretKey);

  await namespace.apply(valuesSecret('keys', { old: wrong.file, new: key.file }));
  await chart.ready();
  expect(await chart.values()).toMatchObject({ colour: 'red' });
});

test.concurrent(
  "the controller's error for a patch that cannot be decoded has the cause, and not the object",
  async () => {
    const data = { password: `": ${newPassword()}\\` };
    await namespace.apply({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'quoted' }, data });

    const { message } = await namespace.patch('configmap/quoted', { immutable: 5 }).catch((refusal) => refusal);

    expect(message).toContain('password');
    expect(new ApiError({ message }).message).toBe(
      'json: cannot unmarshal number into Go struct field ConfigMap.immutable of type bool',
    );
  },
);
