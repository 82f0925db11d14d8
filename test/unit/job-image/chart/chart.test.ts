import { gzipSync } from 'node:zlib';
import { expect, test } from '@jest/globals';
import { Header } from 'tar';
import { crdsIn, filesIn, hasSubchartCrds, metadataIn } from '../../../../job-image/src/chart/archive.js';
import { isAskedFor, isLower, isOutside } from '../../../../job-image/src/chart/versions.js';

function archive(files: Record<string, string | Buffer>) {
  const blocks = Object.entries(files).flatMap(([name, content]) => {
    const body = Buffer.from(content);
    const header = new Header({ path: `chart/${name}`, size: body.length, type: 'File' });
    header.encode();
    return [header.block, body, Buffer.alloc(-body.length & 511)];
  });
  return gzipSync(Buffer.concat([...blocks, Buffer.alloc(1024)]));
}

const crd = (name) =>
  `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: ${name}}}`;

test('an archive gives its version as text, and the CRDs of its subcharts, packed or not', async () => {
  const files = await filesIn(
    archive({
      'Chart.yaml': 'name: a\nversion: 1.10\n',
      'crds/deep/a.YML': `${crd('a')}\n---\n${crd('b')}`,
      'crds/README.md': crd('no'),
      'templates/crds/a.yaml': crd('no'),
      'charts/open/crds/a.json': crd('c'),
      'charts/packed-1.0.0.tgz': archive({ 'charts/inner.tgz': archive({ 'crds/a.yaml': crd('d') }) }),
    }),
  );
  expect(metadataIn(files)).toEqual({ name: 'a', version: '1.10' });
  expect(crdsIn(files).map(({ metadata }) => metadata.name)).toEqual(['a', 'b', 'c', 'd']);
  expect(hasSubchartCrds(files)).toBe(true);
});

test.each([
  ['a web page', Buffer.from('<html>Sign in</html>')],
  ['nothing', Buffer.alloc(0)],
  ['half an archive', archive({ 'Chart.yaml': 'name: a' }).subarray(0, 40)],
])('%s is no chart', (_, bytes) => expect(filesIn(bytes).then(metadataIn)).rejects.toThrow());

test.each([
  ['1.0.0', '1.0.0', true],
  ['v1.0.0', '1.0.0', true],
  ['1.0', '1.0.0', true],
  ['1.0.0+build', 'v1.0.0', true],
  ['2030.01.02', '2030.01.02', true],
  ['9.9.9', '1.x', true],
  ['1.0.0+a', '1.0.0+b', false],
  ['1.0.0-rc1', '1.0.0', false],
  ['1.0.1', '1.0.0', false],
])('whether version %s answers a request for %s', (version, asked, is) => expect(isAskedFor(version, asked)).toBe(is));

test.each([
  ['1.9.0', '1.10.0', true],
  ['1.1.0-rc.1', 'v1.1.0', true],
  ['1.1.0+a', '1.1.0+b', false],
  ['2.0', '1.10.0', false],
])('whether %s is below %s', (version, other, is) => expect(isLower(version, other)).toBe(is));

test.each([
  ['1.2.0', '', false],
  ['v1.2.0', '>= 1.0, < 2', false],
  ['1.2.0-rc.1', '>=1.0.0-0', false],
  ['1.2.0', '!=1.3.0', false],
  ['2.0.0', '1.x', true],
  ['1.3.0', '~1.2 || ^2', true],
])('whether %s is known to be outside "%s"', (version, range, is) => expect(isOutside(version, range)).toBe(is));
