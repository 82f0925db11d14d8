import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { mayBeRange } from '../../../src/api/version.js';
import { previewMarkdown } from '../../../src/cli/output/markdown.js';
import { untrustedLogins } from '../../../src/cli/preview/trust.js';
import { unknownValues } from '../../../src/cli/preview/unknown-values.js';
import { REPO, SEEDED } from '../builders.js';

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
  expect(unknownValues(files, [values])).toEqual(unknown ? [`The chart does not know the value ${unknown}`] : []);
});

const login = { chart: 'nginx', repo: REPO, authSecret: { name: 'login' } };
const inGit = { repo: undefined, git: { url: 'https://git.test/a', ref: 'main' } };
const inRegistry = { repo: undefined, chart: 'oci://r.test/team/a' };

test.each<[string, object, object, boolean]>([
  ['another version and chart', {}, { version: '2.0.0', chart: 'other' }, true],
  ['another tag in a registry', inRegistry, { chart: 'oci://r.test/team/a:2' }, true],
  ['another ref', inGit, { git: { ...inGit.git, ref: 'next' } }, true],
  ['another repository', {}, { repo: 'https://evil.test' }, false],
  ['a URL in chart, which outranks repo', {}, { chart: 'https://evil.test/a.tgz' }, false],
  ['another registry', inRegistry, { chart: 'oci://evil.test/team/a' }, false],
  ['another Secret', {}, { authSecret: { name: 'other' } }, false],
  ['another S3 service', { repo: 's3://a' }, { s3: { endpoint: 'https://evil.test' } }, false],
  ['no TLS', inRegistry, { plainHTTP: true }, false],
  ['any certificate', {}, { insecureSkipTLSVerify: true }, false],
  ['any host of the index', {}, { authPassCredentials: true }, false],
  [
    "another ref's dependencies",
    { ...inGit, authPassCredentials: true },
    { git: { ...inGit.git, ref: 'next' } },
    false,
  ],
])('a login of the cluster, with %s', (_, live, change, isSent) => {
  const withheld = untrustedLogins({ ...login, ...live, ...change }, { ...login, ...live }, '');
  expect(withheld).toEqual(isSent ? [] : ['authSecret']);
});

test('a new HelmChart gets no login of the cluster', () => {
  const spec = { ...login, dockerRegistrySecret: { name: 'b' } };
  expect(untrustedLogins(spec, undefined, '')).toEqual(['authSecret', 'dockerRegistrySecret']);
});

test.each([
  ...[
    '',
    '*',
    '1.x',
    'v1.2',
    '^1.2.3-0',
    '~> 1.2',
    '>=1.0.0 <2.0.0',
    '>=1<2',
    '1.0 - 2.0',
    '1 || 2',
    '!=1.2.0, >1',
    '1.2.3_b',
  ].map((text) => [text, true] as const),
  ...['latest', 'main', '1.2.3.4', '${VERSION}', '1.2.three'].map((text) => [text, false] as const),
])('the version "%s"', (text, isRange) => {
  expect(mayBeRange(text)).toBe(isRange);
});

const previewWith = (name: string, text: string, objects: number) => ({
  name,
  warnings: [text],
  change: {
    from: text,
    needsApproval: false,
    plan: { add: 0, change: objects, remove: 0, changes: [], chartVersion: '2.0.0' },
    risks: [{ kind: 'Refused', object: text, message: text }],
    restarts: [text],
    remarks: [text],
    diffs: Array.from({ length: objects }, () => ({ action: 'Change' as const, object: text, text })),
  },
});

/** What is left outside code, by CommonMark's rules for fences and spans. */
function prose(markdown: string) {
  let fence = '';
  const lines = markdown.split(/\r\n?|\n/).filter((line) => {
    const [run = ''] = /^ {0,3}`{3,}/.exec(line) ?? [];
    const wasInside = !!fence;
    if (!fence) fence = run;
    else if (run.trim().length >= fence.length && line.trim() === run.trim()) fence = '';
    return !wasInside && !fence;
  });
  return lines.map((line) => line.replace(/(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)/g, '')).join('\n') + fence;
}

test("a chart's text stays inside code", () => {
  const piece = fc.constantFrom(
    '`',
    '```',
    '````',
    '\n',
    '\r',
    '|',
    ' ',
    '</details>',
    '</code>',
    '@all',
    '<img>',
    '\x1b[2J',
  );
  const property = fc.property(fc.array(piece, { maxLength: 12 }), (pieces) => {
    const left = prose(previewMarkdown([previewWith('apps/web', pieces.join(''), 1)]));
    expect(left).not.toMatch(/@all|<img>|`|\p{Cc}(?<!\n)/u);
    expect(left.match(/<\/details>/g)).toHaveLength(2);
    expect(left.match(/<\/code>/g)).toHaveLength(2);
  });
  fc.assert(property, SEEDED);
});

test.each([
  [1, 2000],
  [500, 5],
])('a comment on %i charts of %i objects fits, and says what is left out', (charts, objects) => {
  const previews = Array.from({ length: charts }, (_, at) =>
    previewWith(`apps/c${at}`, '+ ünïcode\n'.repeat(3000), objects),
  );
  const comment = previewMarkdown(previews);
  expect(Buffer.byteLength(comment)).toBeLessThanOrEqual(65_536);
  expect(comment).toMatch(/### Risks[^]*<details>[^]*\d+ more do not fit/);
});
