import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { AGE_KEYS_FILE, FOLDER, type RunnerRequest } from '../../../src/api/runner.js';
import { Failure } from '../failure.js';

/** Decrypts each encrypted values file to where Helm's arguments expect it. */
export async function decrypt(request: RunnerRequest): Promise<void> {
  const env = {
    PATH: process.env.PATH,
    HOME: process.env.HOME,
    SOPS_AGE_KEY_FILE: `${FOLDER.secrets}/${AGE_KEYS_FILE}`,
  };
  for (const { field, from, to } of request.decrypt) {
    const type = readFileSync(from, 'utf8').trimStart().startsWith('{') ? 'json' : 'yaml';
    const args = ['decrypt', `--input-type=${type}`, '--output-type=yaml', `--output=${to}`, from];
    await promisify(execFile)('sops', args, { env }).catch((error: Error & { stderr?: string }) => {
      const cause = (error.stderr || error.message).replace(/[\s|]+/g, ' ').trim();
      throw new Failure(`${field} cannot be decrypted: ${cause}`, 'DecryptionFailed');
    });
  }
}
