import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { create } from 'tar';
import { foreignPrograms } from '../../../scripts/release/architectures.js';
import { chartRepository } from '../../../scripts/release/chart-artifact.js';

const folder = mkdtempSync(join(tmpdir(), 'release-'));
afterAll(() => rmSync(folder, { recursive: true }));

test.each([
  ['docker.io/team', 'docker.io/team/app-chart'],
  ['index.docker.io/team', 'index.docker.io/team/app-chart'],
  ['quay.io/team', 'quay.io/team/charts/app'],
])('in %s, the chart goes to %s', (registry, expected) => expect(chartRepository(registry, 'app')).toBe(expected));

test('a program for another machine is named, and a script is not', () => {
  const elf = (machine: number) => Buffer.from([0x7f, ...Buffer.from('ELF'), ...Array(14).fill(0), machine, 0]);
  mkdirSync(join(folder, 'usr/local/bin'), { recursive: true });
  for (const [name, content] of Object.entries({ helm: elf(183), kustomize: elf(62), script: '#!/bin/sh\n'.repeat(3) }))
    writeFileSync(join(folder, 'usr/local/bin', name), content);
  const file = join(folder, 'image.tar');
  create({ cwd: folder, file, sync: true }, ['usr']);

  expect(foreignPrograms(file, 'arm64')).toEqual(['/usr/local/bin/kustomize is for amd64']);
  expect(foreignPrograms(file, 'amd64')).toEqual(['/usr/local/bin/helm is for arm64']);
});
