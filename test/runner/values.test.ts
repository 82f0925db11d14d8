import { expect, test } from '@jest/globals';
import { kubectl } from '../support/command.js';
import { helmChart, trueConditions } from '../support/helm-chart.js';
import { inline } from '../support/own-chart.js';
import { together, valuesConfigMap } from '../support/values-objects.js';
import { KUBECTL_TIMEOUT } from '../support/wait.js';
import { expectSetToArrive } from '../support/set-values.js';
import { useRunner } from './support/harness.js';

const { namespace } = useRunner('values');

const defaults = { colour: 'blue', size: 'small' };

/** The text that the chart's newest Job has at /config/values.yaml, if it has any. */
async function mountedValues(chart) {
  const { containers, volumes } = (await chart.jobs()).at(-1).spec.template.spec;
  const mount = containers[0].volumeMounts?.find(({ mountPath }) => mountPath.startsWith('/config'));
  if (!mount) return undefined;
  const { configMap } = volumes.find(({ name }) => name === mount.name);
  return (await namespace.get('configmap', configMap.name)).data['values.yaml'];
}

test.concurrent('valuesContent is mounted only while it is non-empty, and removing it restores defaults', async () => {
  const chart = await namespace.installChart('lifecycle');
  await chart.apply({ valuesContent: '' });
  await chart.ready();
  expect(await mountedValues(chart)).toBeUndefined();
  expect(await chart.labelled('configmaps')).toEqual([]);

  const valuesContent = '# Comments survive.\ncolour:   red\n';
  await chart.apply({ valuesContent });
  await chart.ready();
  expect(await mountedValues(chart)).toBe(valuesContent);
  expect(await chart.values()).toEqual({ ...defaults, colour: 'red' });

  await chart.apply({ valuesContent: undefined });
  await chart.ready();
  expect(await mountedValues(chart)).toBeUndefined();
  expect(await chart.values()).toEqual(defaults);
});

test.concurrent('values that are not YAML stall their own chart, with the line and no Job, until fixed', async () => {
  const broken = await namespace.applyChart('broken', { valuesContent: 'colour: red\na: b: c' });
  const status = await broken.reaches('InvalidValues');
  expect(status.message).toContain('line 2');
  expect(trueConditions(status)).toContain('Stalled');

  await namespace.installChart('healthy');
  expect(await broken.jobs()).toEqual([]);

  await broken.apply({ valuesContent: 'colour: red' });
  expect(trueConditions(await broken.ready())).toEqual(['Ready']);
});

test.concurrent('a dotted key installs as Helm reads it, with a warning that shows the nested form', async () => {
  const chart = await namespace.installChart('dotted', { valuesContent: 'rbac.create: true' });

  expect(await chart.values()).toEqual({ ...defaults, 'rbac.create': true });
  const event = await chart.event('DottedKey');
  expect(event.type).toBe('Warning');
  expect(event.message).toContain('rbac.create');
  expect(event.message).toMatch(/rbac:\W+create:/);
});

test.concurrent('setString wins over set, which wins over valuesContent', async () => {
  const chart = await namespace.installChart('precedence', {
    valuesContent: '{ a: file, b: file, c: file }',
    set: { b: 'set', c: 'set' },
    setString: { c: 'setString' },
  });

  expect(await chart.values()).toMatchObject({ a: 'file', b: 'set', c: 'setString' });
});

test.concurrent('set keeps types and paths, and strings arrive byte for byte', () => expectSetToArrive(namespace));

test.concurrent('a null removes a default in each documented form, with either kind of apply', async () => {
  const forms = ['valuesContent', 'values', 'valuesFrom', 'set', 'quotedSet'];
  const spec = {
    ...(await inline({
      'values.yaml': { sub: Object.fromEntries([...forms, 'untouched'].map((form) => [form, { path: '/' }])) },
      'templates/keys.yaml': `
apiVersion: v1
kind: ConfigMap
metadata: { name: {{ .Release.Name }} }
data: { keys: {{ keys .Values.sub | sortAlpha | join " " | quote }} }`,
    })),
    valuesContent: 'sub: { valuesContent: null }',
    values: { sub: { values: null } },
    valuesFrom: [{ kind: 'ConfigMap', name: 'nulls' }],
    set: { 'sub.set': null, 'sub.quotedSet': 'null' },
  };
  const defaultsLeft = async (name: string, ...flags: string[]) => {
    const input = JSON.stringify(
      together(valuesConfigMap('nulls', 'sub: { valuesFrom: null }'), helmChart(name, spec)),
    );
    await kubectl([`--namespace=${namespace.name}`, 'apply', '--filename=-', ...flags], { input });
    await namespace.kubectl('wait', '--for=condition=Ready', `helmchart/${name}`, KUBECTL_TIMEOUT);
    return (await namespace.get('configmap', name)).data.keys;
  };

  expect(await defaultsLeft('client-side')).toBe('untouched');
  expect(await defaultsLeft('server-side', '--server-side')).toBe('untouched');
});
