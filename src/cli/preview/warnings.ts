/** What is worth saying of a HelmChart once its chart has been fetched. */
import { readFileSync } from 'node:fs';
import { only } from '../../../job-image/src/helm/arguments.js';
import { readYaml } from '../../../job-image/src/objects/yaml.js';
import { tryTo, type Run } from '../../../job-image/src/run.js';
import type { Command } from '../../job/command.js';
import { parsePath } from '../../job/values/set.js';
import { unknownValues } from './unknown-values.js';

export async function warningsOf(run: Run, command: Command): Promise<string[]> {
  const known = [...command.warnings, ...(run.report.warnings ?? [])].map(({ message }) => message);
  // Helm has taken these files, so it is no error if our parser does not.
  const unknown = await tryTo(run, 'look for unknown values', valuesNotKnown(run));
  return [...known, ...(unknown ?? [])].map((message) => run.log.redact(message));
}

async function valuesNotKnown({ args, source }: Run): Promise<string[]> {
  const valuesOf = (...names: string[]): string[] =>
    only(args.flags, ...names).map((flag) => flag.slice(flag.indexOf('=') + 1));
  const files = valuesOf('--values').map((path) => readYaml(readFileSync(path, 'utf8')));
  const set = valuesOf('--set-json', '--set-file').map((text) => {
    const path = parsePath('spec.set', /^(?:\\.|[^\\=])*/s.exec(text)?.[0] ?? '');
    return path.reduceRight<unknown>((inner, step) => (typeof step === 'number' ? [] : { [step]: inner }), '');
  });
  return unknownValues((await source.fetch()).files, [...files, ...set]);
}
