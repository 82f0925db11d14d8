import { readFileSync } from 'node:fs';
import type { UpgradeRequest } from '../../../src/api/runner/request.js';
import { Failure } from './failure.js';
import type { Programs } from './programs.js';

/** Decrypts each encrypted values file to where Helm will read it. */
export async function decrypt(programs: Programs, { values, ageKeysFile }: UpgradeRequest): Promise<void> {
  const env = { SOPS_AGE_KEY_FILE: ageKeysFile };
  for (const { field, encryptedPath, path } of values) {
    if (!encryptedPath) continue;
    const type = readFileSync(encryptedPath, 'utf8').trimStart().startsWith('{') ? 'json' : 'yaml';
    const args = ['decrypt', `--input-type=${type}`, '--output-type=yaml', `--output=${path}`, encryptedPath];
    await programs.read('sops', args, { env, isBare: true }).catch(({ message, reason }: Failure) => {
      const cause = message.replace(/[\s|]+/g, ' ').trim();
      throw new Failure(`${field} cannot be decrypted: ${cause}`, reason ?? 'DecryptionFailed');
    });
  }
}
