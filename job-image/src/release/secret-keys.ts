/** Helm does not record which values were secret. A label on each revision lets a plan tell whether that has changed. */
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { LABEL } from '../../../src/api/names.js';
import { FOLDER, mountedAt } from '../../../src/api/runner.js';
import { only } from '../helm/arguments.js';
import type { Run } from '../run.js';
import type { Revision } from './history.js';

const NONE = 'none';

/** Helm copies labels from one revision to the next, so one that no longer holds has to be overwritten. */
export async function secretKeysLabel(run: Run, latest: Revision | undefined): Promise<Record<string, string>> {
  const keys = await secretKeysOf(run);
  return keys === NONE && !latest?.labels[LABEL.secretKeys] ? {} : { [LABEL.secretKeys]: keys };
}

/** Whether a value that was secret in this revision may be plain now. */
export async function secretsHaveMoved(run: Run, revision: Revision | undefined): Promise<boolean> {
  const before = revision?.labels[LABEL.secretKeys] ?? NONE;
  return before !== NONE && before !== (await secretKeysOf(run));
}

/** Whether any of the revision's values may have come from a Secret. An older runner left no label. */
export function hadSecrets(run: Run, revision: Revision): boolean {
  return (revision.labels[LABEL.secretKeys] ?? NONE) !== NONE || secretFilesOf(run).length > 0;
}

function secretFilesOf({ args, request }: Run): string[] {
  return args.valuesFiles.filter((file) =>
    [FOLDER.secrets, FOLDER.decrypted].some((folder) => file.startsWith(`${mountedAt(request, folder)}/`)),
  );
}

async function secretKeysOf(run: Run): Promise<string> {
  const secret = secretFilesOf(run);
  if (secret.length === 0) return NONE;
  const files = secret.filter((file) => file.endsWith('.yaml')).map((file) => readFileSync(file, 'utf8'));
  const { isScalar, parseAllDocuments, visit } = await import('yaml');
  const hash = createHash('sha256');
  for (const flag of only(run.args.flags, '--set-file'))
    if (secret.some((file) => flag.endsWith(`=${file}`))) hash.update(flag.slice(0, flag.lastIndexOf('=')));
  for (const document of files.flatMap((text) => parseAllDocuments(text, { uniqueKeys: false }))) {
    visit(document, {
      Pair: (_, { key }, path) => void hash.update(`${path.length} ${isScalar(key) && key.source}\n`),
    });
  }
  return hash.digest('hex').slice(0, 16);
}
