/** A small Git repository of Flux manifests, on which `import --write` is run in this process. */
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stringify } from 'yaml';
import { migrate } from '../../src/cli/migrate/migrate.js';
import { painter } from '../../src/cli/output/text.js';

/** A file's text, or its documents. */
export type Files = Record<string, string | Buffer | object[]>;

export const RELEASE = { apiVersion: 'helm.toolkit.fluxcd.io/v2', kind: 'HelmRelease' };

export function source(kind: string, name: string, spec: object) {
  return { apiVersion: 'source.toolkit.fluxcd.io/v1', kind, metadata: { name, namespace: 'apps' }, spec };
}

export const charts = source('HelmRepository', 'charts', { url: 'https://charts.example.test' });

export function releasePatch(name: string, spec: object) {
  return { ...RELEASE, metadata: { name, namespace: 'apps' }, spec };
}

export function release(name: string, spec: object = {}) {
  const chart = { spec: { chart: name, version: '1.0.0', sourceRef: { kind: 'HelmRepository', name: 'charts' } } };
  return releasePatch(name, { interval: '10m', ...('chartRef' in spec ? {} : { chart }), ...spec });
}

export function fluxKustomization(name: string, spec: object) {
  const sourceRef = { kind: 'GitRepository', name: 'flux-system' };
  const metadata = { name, namespace: 'flux-system' };
  return {
    apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
    kind: 'Kustomization',
    metadata,
    spec: { interval: '1h', prune: true, sourceRef, ...spec },
  };
}

export function fluxRepository(parent: string, files: Files) {
  const top = mkdtempSync(join(parent, 'repository-'));
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.test', ...args], {
      cwd: top,
      encoding: 'utf8',
    });
  const commit = () => git('add', '--all') + git('commit', '--quiet', '--allow-empty', '--message=Change');
  const write = (more: Files) => {
    for (const [file, content] of Object.entries(more)) {
      mkdirSync(dirname(join(top, file)), { recursive: true });
      writeFileSync(
        join(top, file),
        Array.isArray(content) ? content.map((each) => stringify(each)).join('---\n') : content,
      );
    }
  };
  git('init', '--quiet');
  write(files);
  commit();

  function run({ path = '.', isFinishing = false } = {}) {
    const result = { code: 0, output: '' };
    const print = (text: string) => void (result.output += `${text}\n`);
    const screen = { paint: painter(false), width: Infinity };
    const setExitCode = (code: number) => void (result.code = code);
    migrate(join(top, path), { isFinishing }, { screen, print, note: print, warn: print, setExitCode });
    return result;
  }

  const read = (file: string) => readFileSync(join(top, file), 'utf8');
  return {
    top,
    git,
    commit,
    write,
    read,
    run,
    changed: () => git('status', '--porcelain').split('\n').filter(Boolean),
  };
}
