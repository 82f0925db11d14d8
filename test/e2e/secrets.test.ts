import { randomBytes } from 'node:crypto';
import { expect, test } from '@jest/globals';
import type { Chart } from '../support/chart.js';
import { IMAGES } from '../support/environment.js';
import { CHART_LABEL, trueConditions, type Spec } from '../support/helm-chart.js';
import { inline } from '../support/own-chart.js';
import { revisionsOf, startDeleting } from '../support/releases.js';
import { useSandbox } from '../support/sandbox.js';
import { ageKey } from '../support/sops.js';
import { together, valuesSecret } from '../support/values-objects.js';

const { namespace, controller } = useSandbox('secrets');

const key = ageKey();
/** Whole groups of three bytes, so that its base64 is the same after "admin:". */
const newPassword = () => randomBytes(18).toString('hex');

/** All that the controller wrote, and unless the image is plain Helm, all that its Jobs did. */
async function expectNowhere(chart: Chart, secret: string) {
  const selector = `--selector=${CHART_LABEL}=${chart.name}`;
  const hasRunner = !chart.spec.jobImage;
  const places = await Promise.all([
    namespace.kubectl('get', `jobs,configmaps${hasRunner ? ',pods' : ''}`, selector, '--output=json'),
    namespace.kubectl('get', 'helmcharts,events', '--output=json'),
    hasRunner ? namespace.kubectl('logs', selector, '--tail=-1') : '',
    controller.logs(),
  ]);
  // Its end, so that one that was cut short is found too.
  for (const marker of [secret.slice(-12), btoa(secret).slice(-16)]) expect(places.join()).not.toContain(marker);
}

async function applyLeaky(name: string, leak: string, spec: Spec = {}) {
  const password = newPassword();
  await namespace.apply(valuesSecret(name, `password: "${password}"\nlogLevel: error`));
  const chart = await namespace.applyChart(name, {
    chart: 'leaky',
    values: { leak, image: IMAGES.job },
    valuesSecrets: [{ name }],
    backOffLimit: 0,
    ...spec,
  });
  return { chart, password };
}

const renderError = 'bad password [redacted], or [redacted], or YWRtaW46[redacted]';

test.concurrent.each([
  ["a template's error", 'render', 'render', undefined, 'RenderFailed', renderError],
  ["the API server's refusal", 'apply', 'apply', undefined, 'HelmFailed', 'Invalid value: "[redacted]!"'],
  ["a hook's log", 'hook', 'post-install', undefined, 'HookFailed', 'cannot log in with [redacted] [redacted]'],
  ["a plain Helm image's error", 'plain', 'render', IMAGES.plainHelm3, 'RenderFailed', renderError],
  ['a log that the kubelet cut', 'cut', 'flood', IMAGES.plainHelm3, 'HelmFailed', 'failed: [redacted]....'],
])('a Secret that is quoted in %s is redacted', async (_, name, leak, jobImage, reason, words) => {
  const { chart, password } = await applyLeaky(name, leak, { jobImage });
  expect((await chart.reaches(reason)).message).toContain(words);
  await chart.event(reason);
  await expectNowhere(chart, password);
});

test.concurrent("a chart's notes are redacted, and so is its pre-delete hook once the Secret is gone", async () => {
  const { chart, password } = await applyLeaky('leaving', 'pre-delete');
  const { jobName } = await chart.ready();
  expect(await namespace.kubectl('logs', `job/${jobName}`)).toContain('Log in with [redacted] or [redacted]');

  await namespace.kubectl('delete', 'secret', 'leaving');
  await startDeleting(chart);
  expect((await chart.reaches('HookFailed')).message).toContain('cannot log in with [redacted] [redacted]');
  await expectNowhere(chart, password);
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
      const log = await namespace.kubectl('logs', `job/${jobName}`);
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

test.concurrent('SOPS is decrypted in valuesContent and in a Secret, and neither is changed', async () => {
  const [password, token] = [newPassword(), newPassword()];
  const valuesContent = await key.encrypt(`password: "${password}"\nport: 5432\n`);
  const source = valuesSecret('sops', await key.encrypt(JSON.stringify({ token }), 'json'));
  const { items } = await namespace.apply(together(source, valuesSecret('sops-keys', { 'keys.txt': key.file })));
  const chart = await namespace.installChart('sops', {
    chart: 'leaky',
    valuesContent,
    valuesSecrets: [{ name: 'sops' }],
    decryption: { secretName: 'sops-keys' },
  });

  expect(JSON.parse(await namespace.helm('get', 'values', 'sops', '--output=json'))).toEqual({
    password,
    port: 5432,
    token,
  });
  const [job] = await chart.jobs();
  expect(job.spec.template.spec.volumes).toContainEqual({ name: 'decrypted', emptyDir: { medium: 'Memory' } });
  await expectNowhere(chart, password);
  await expectNowhere(chart, key.secretKey);

  expect((await namespace.get('helmchart', 'sops')).spec.valuesContent).toBe(valuesContent);
  await chart.delete();
  expect(await Promise.all(['sops', 'sops-keys'].map((name) => namespace.get('secret', name)))).toEqual(items);
});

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
  await expectNowhere(chart, wrong.secretKey);

  await namespace.apply(valuesSecret('keys', { old: wrong.file, new: key.file }));
  await chart.ready();
  expect(await chart.values()).toMatchObject({ colour: 'red' });
});

test.concurrent('a plain Helm image never installs ciphertext, and status says why', async () => {
  await namespace.apply(valuesSecret('plain-keys', { key: key.file }));
  const chart = await namespace.applyChart('plain-sops', {
    jobImage: IMAGES.plainHelm4,
    valuesContent: await key.encrypt('colour: red\n'),
    decryption: { secretName: 'plain-keys' },
  });
  const status = await chart.reaches('DecryptionFailed');
  expect(status.message).toContain('This image has no runner, so it cannot decrypt');
  expect(await revisionsOf(namespace, 'plain-sops')).toEqual([]);
});
