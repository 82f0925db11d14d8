import { readFileSync } from 'node:fs';
import { FILE, mountedAt, type RunnerRequest } from '../../../src/api/runner.js';
import { Failure } from '../failure.js';
import type { Programs } from './programs.js';

/** Decrypts each encrypted values file to where Helm's arguments expect it. */
export async function decrypt(programs: Programs, request: RunnerRequest): Promise<void> {
  const env = { SOPS_AGE_KEY_FILE: mountedAt(request, FILE.ageKeys) };
  for (const { field, ...paths } of request.decrypt) {
    const [from, to] = [mountedAt(request, paths.from), mountedAt(request, paths.to)];
    const type = readFileSync(from, 'utf8').trimStart().startsWith('{') ? 'json' : 'yaml';
    const args = ['decrypt', `--input-type=${type}`, '--output-type=yaml', `--output=${to}`, from];
    await programs.read('sops', args, { env, isBare: true }).catch(({ message, reason }: Failure) => {
      const cause = message.replace(/[\s|]+/g, ' ').trim();
      throw new Failure(`${field} cannot be decrypted: ${cause}`, reason ?? 'DecryptionFailed');
    });
  }
}
