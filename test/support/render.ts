/** Renders the `mirror` fixture with a local Helm, from the arguments and files that a Job would get. */
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { valuesFlags } from '../../src/api/runner/helm-arguments.js';
import type { Spec } from '../../src/api/spec/spec.js';
import type { Related } from '../../src/job/related.js';
import { deliver } from '../../src/job/values/delivery.js';
import { assignmentsOf } from '../../src/job/values/set.js';
import { valuesOf } from '../../src/job/values/values.js';
import { run } from './command.js';
import { inCheckout } from './environment.js';

export const HELMS = ['helm3', 'helm'];

export const fromMirror = (base64: string) => JSON.parse(Buffer.from(base64, 'base64').toString());

export function renderSpec(helm: string, spec: Spec, objects: Related['objects'] = []) {
  const related = { variables: { values: {} }, objects };
  const { values, files, secrets } = deliver(valuesOf(spec, related), spec, related);
  const relative = values.map((input) => ({ ...input, path: input.path.slice(1) }));
  return render(helm, valuesFlags({ values: relative, set: assignmentsOf(spec) }), { config: files, secrets });
}

/** What plain `helm --values` makes of a file. */
export function renderFile(helm: string, content: string | Buffer) {
  return render(helm, ['--values=plain/values.yaml'], { plain: { 'values.yaml': content } });
}

async function render(helm: string, args: string[], folders: Record<string, Record<string, string | Buffer>>) {
  const cwd = await mkdtemp(join(tmpdir(), 'helm-controller-render-'));
  try {
    for (const [folder, files] of Object.entries(folders)) {
      await mkdir(join(cwd, folder));
      for (const [name, content] of Object.entries(files)) await writeFile(join(cwd, folder, name), content);
    }
    const manifest = await run(helm, ['template', inCheckout('test/fixtures/charts/mirror'), ...args], { cwd });
    return fromMirror(/base64: "(.*)"/.exec(manifest)[1]);
  } finally {
    await rm(cwd, { recursive: true });
  }
}
