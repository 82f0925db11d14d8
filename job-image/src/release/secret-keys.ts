/** Helm does not record which values were secret. A label on each revision lets a plan tell whether that has changed. */
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { LABEL } from '../../../src/api/names.js';
import type { UpgradeRequest } from '../../../src/api/runner.js';
import type { Revision } from './history.js';

const NONE = 'none';

/** Helm copies labels from one revision to the next, so one that no longer holds has to be overwritten. */
export async function secretKeysLabel(
  request: UpgradeRequest,
  latest: Revision | undefined,
): Promise<Record<string, string>> {
  const keys = await secretKeysOf(request);
  return keys === NONE && !latest?.labels[LABEL.secretKeys] ? {} : { [LABEL.secretKeys]: keys };
}

/** Whether a value that was secret in this revision may be plain now. */
export async function secretsHaveMoved(request: UpgradeRequest, revision: Revision | undefined): Promise<boolean> {
  const before = revision?.labels[LABEL.secretKeys] ?? NONE;
  return before !== NONE && before !== (await secretKeysOf(request));
}

/** Whether any of the revision's values may have come from a Secret. A revision may be too old to have the label. */
export function hadSecrets(request: UpgradeRequest, revision: Revision): boolean {
  return (revision.labels[LABEL.secretKeys] ?? NONE) !== NONE || request.values.some(({ isSecret }) => isSecret);
}

async function secretKeysOf({ values }: UpgradeRequest): Promise<string> {
  const secret = values.filter(({ isSecret }) => isSecret);
  if (secret.length === 0) return NONE;
  const files = secret.filter(({ targetPath }) => !targetPath).map(({ path }) => readFileSync(path, 'utf8'));
  const { isScalar, parseAllDocuments, visit } = await import('yaml');
  const hash = createHash('sha256');
  for (const { targetPath } of secret) if (targetPath) hash.update(`--set-file=${targetPath}`);
  for (const document of files.flatMap((text) => parseAllDocuments(text, { uniqueKeys: false }))) {
    visit(document, {
      Pair: (_, { key }, path) => void hash.update(`${path.length} ${isScalar(key) && key.source}\n`),
    });
  }
  return hash.digest('hex').slice(0, 16);
}
