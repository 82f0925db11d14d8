/** Keys of a test's own, and charts that are signed with them. */
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { run } from './command.js';
import { scratchDirectory } from './scratch.js';

export async function cosignKey() {
  const directory = scratchDirectory();
  const cosign = (...args: string[]) =>
    run('env', ['COSIGN_PASSWORD=', `HOME=${directory}`, 'cosign', ...args], { cwd: directory });
  await cosign('generate-key-pair');
  return {
    entries: { 'cosign.pub': await readFile(join(directory, 'cosign.pub'), 'utf8') },

    /** Asks no service of Sigstore's. cosign 2 wrote the legacy format. */
    sign(reference: string, { username, password }, { isLegacy = false } = {}) {
      const offline = ['--use-signing-config=false', '--tlog-upload=false', `--new-bundle-format=${!isLegacy}`];
      const login = [`--registry-username=${username}`, `--registry-password=${password}`, '--allow-http-registry'];
      return cosign('sign', '--yes', '--key=cosign.key', ...offline, ...login, reference);
    },
  };
}

export async function pgpKey() {
  const directory = scratchDirectory();
  const agent = (await run('sh', ['-c', 'command -v gpg-agent'])).trim();
  const gpg = (...args: string[]) =>
    run('gpg', [`--homedir=${directory}`, `--agent-program=${agent}`, '--batch', ...args]);
  // The agent ends once its socket has gone, which is with the folder.
  await gpg('--passphrase=', '--quick-generate-key', 'Charts <charts@example.test>', 'rsa2048', 'sign');
  await gpg(`--output=${directory}/secring`, '--export-secret-keys');
  return {
    entries: { 'key.asc': await gpg('--armor', '--export') },
    /** The flags of `helm package`. */
    flags: ['--sign', '--key=Charts', `--keyring=${directory}/secring`],
  };
}
