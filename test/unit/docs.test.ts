import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { expect, test } from '@jest/globals';
import { parseAllDocuments } from 'yaml';
import { readConfig } from '../../src/config.js';

const root = new URL('../../', import.meta.url);
const read = (path: string) => readFileSync(new URL(path, root), 'utf8');
const filesIn = (folder: string, extension: string) =>
  readdirSync(new URL(folder, root))
    .filter((name) => name.endsWith(extension))
    .map((name) => `${folder}/${name}`);
const documentsIn = (yaml: string) => parseAllDocuments(yaml).map((document) => document.toJS());

const manual = ['README.md', ...filesIn('docs', '.md')];
const internals = filesIn('docs/internals', '.md');
const pages = [...manual, ...internals, 'CONTRIBUTING.md', 'CHANGELOG.md', 'SECURITY.md'];
const examples = ['examples', 'examples/recipes']
  .flatMap((folder) => filesIn(folder, '.yaml'))
  .flatMap((path) => documentsIn(read(path)));

function chartsIn(page: string): unknown[] {
  return [...read(page).matchAll(/^ *```\w*\n(.*?)^ *```/gms)].flatMap(([, block = '']) =>
    /kind: HelmChart\b/.test(block) ? documentsIn(block) : [],
  );
}

test('the README shows a HelmChart', () => expect(chartsIn('README.md')).not.toEqual([]));

test.each(pages)('every HelmChart in %s is one of the examples', (page) => {
  for (const chart of chartsIn(page)) expect(examples).toContainEqual(chart);
});

test.each(pages)('every link in %s leads to a file, and to a heading in it', (page) => {
  for (const [, path, anchor] of read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)) {
    const target = new URL(path ?? '', new URL(page, root));
    expect([path, existsSync(target)]).toEqual([path, true]);
    if (!anchor) continue;
    const headings = read(target.href)
      .toLowerCase()
      .match(/(?<=^#+ ).*/gm);
    expect(headings?.map((text) => text.replace(/[^\w -]/g, '').replaceAll(' ', '-'))).toContain(anchor);
  }
});

test.each(filesIn('docs', '.md'))('the README links to %s', (page) =>
  expect(read('README.md')).toContain(`](${page})`),
);

test.each(internals)('CONTRIBUTING.md or the architecture links to %s', (page) =>
  expect(read('CONTRIBUTING.md') + read('docs/internals/architecture.md')).toContain(`${basename(page)})`),
);

test('the manual has at most 25,000 words, as wc counts them', () =>
  expect(manual.flatMap((page) => read(page).match(/\S+/g) ?? []).length).toBeLessThanOrEqual(25_000));

test('the settings table has every setting, with its flag and default, and no other', () => {
  const help = readConfig(['--help'], {});
  const settings = [
    ...(help.kind === 'Print' ? help.text : '').matchAll(/^ {2}(--\S+), ([A-Z_]+)\n.*?(?: Default: (\S+))?$/gm),
  ];
  const rows = [...read('docs/installation.md').matchAll(/^\| `([A-Z_]+)` +\| `(--\S+)` +\| (?:`(\S+)`)?/gm)];
  expect(settings).not.toEqual([]);
  expect(rows.map(([, variable, flag, fallback]) => [variable, flag, fallback]).sort()).toEqual(
    settings.map(([, flag, variable, fallback]) => [variable, flag, fallback]).sort(),
  );
});
