/** Helm creates a chart's crds/ once and never updates them. This applies them, and deletes none. */
import { setTimeout as sleep } from 'node:timers/promises';
import { chartArgs } from './source.js';
import { Failure } from '../failure.js';
import { locate, nameOf, namedIn, type Located } from '../objects/manifest.js';
import type { Run } from '../run.js';

const POLL_MS = 100;

interface Crd {
  status?: { conditions?: { type: string; status: string }[] | null };
}

export async function crdsOf(run: Run): Promise<Located[]> {
  const named = await namedIn(separated(await run.helm.read(['show', 'crds', ...chartArgs(run)])));
  return locate(
    run.api,
    named.filter(({ object }) => object.kind === 'CustomResourceDefinition'),
    '',
  );
}

/** Helm 3 prints the files with nothing between them, so only a repeated top-level key shows where the next begins. */
export function separated(files: string): string {
  const keys = new Set<string>();
  return files.replace(/^(?:---|\{|\w+:)/gm, (start) => {
    const beginsFile = keys.has(start) || keys.has('{') || (start === '{' && keys.size > 0);
    if (beginsFile || start === '---') keys.clear();
    if (start === '---') return start;
    keys.add(start);
    return beginsFile ? `---\n${start}` : start;
  });
}

export async function applyCrds(run: Run): Promise<void> {
  const { api, log, request } = run;
  const deadline = Date.now() + 1000 * request.timeoutSeconds;
  const isServed = ({ status }: Crd): boolean =>
    !!status?.conditions?.some((each) => each.type === 'Established' && each.status === 'True');
  for (const { path, yaml, object } of await crdsOf(run)) {
    for (
      let crd = await api.apply<Crd>(path, yaml, { manager: 'helm' });
      !isServed(crd);
      crd = await api.get<Crd>(path)
    ) {
      if (Date.now() > deadline) throw new Failure(`${nameOf(object)} was applied, but is not served`, 'MissingAPI');
      await sleep(POLL_MS);
    }
    log.info(`Applied ${nameOf(object)}.`);
  }
}
