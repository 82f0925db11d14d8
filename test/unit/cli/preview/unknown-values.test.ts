import { expect, test } from '@jest/globals';
import { unknownValues } from '../../../../src/cli/preview/unknown-values.js';

const files = new Map(
  Object.entries({
    'Chart.yaml': { name: 'web', dependencies: [{ name: 'db', alias: 'store', condition: 'useStore' }] },
    'values.yaml': {
      replicaCount: 1,
      image: { repository: 'a', tag: '' },
      podAnnotations: {},
      resources: { limits: { cpu: 1 } },
      probe: { port: 80, path: '/' },
      env: { level: 'info' },
    },
    'values.schema.json': { properties: { declared: {} } },
    'templates/a.yaml': `{{ .Values.replicaCount }} {{ .Values.image.repository }}:{{ .Values.image.tag }}
      {{ .Values.undeclared }} {{ .Values.podAnnotations }}
      {{- with .Values.resources }}
      resources: {{ toYaml . }}{{ end }}
      {{- with .Values.probe }}{{ .port }}{{ .path }}{{ .scheme }}{{ end }}
      {{- range $name, $value := .Values.env }}{{ end }}`,
    'charts/db/Chart.yaml': { name: 'db' },
    'charts/db/values.yaml': { size: 1 },
    'charts/db/templates/a.yaml': '{{ .Values.size }}',
  }).map(([name, content]) => [name, Buffer.from(typeof content === 'string' ? content : JSON.stringify(content))]),
);

test.each<[object, string?]>([
  [{ replicas: 2 }, 'replicas. Did you mean replicaCount?'],
  [{ image: { Tag: 'x' } }, 'image.Tag. Did you mean tag?'],
  [{ image: { port: 1 } }, 'image.port.'],
  [{ probe: { prot: 1 } }, 'probe.prot. Did you mean port?'],
  [{ store: { sise: 2 } }, 'store.sise. Did you mean size?'],
  [{ unheardOf: { a: 1, b: 2 } }, 'unheardOf.'],
  [{ declared: 1, undeclared: 1, useStore: true, store: { size: 2 }, probe: { scheme: 'x' } }],
  [{ podAnnotations: { any: 1 }, resources: { requests: {}, limits: { memory: 1 } }, env: { levl: 1 } }],
  [{ global: { any: 1 }, 'x-anchors': 1, gone: null }],
  [{ own: 'text', replicaCount: '{{ .Values.own }}' }],
])('the values %j', (values, unknown = undefined) => {
  expect(unknownValues(files, [values]).map(({ message }) => message)).toEqual(
    unknown ? [`The chart does not know the value ${unknown}`] : [],
  );
});
