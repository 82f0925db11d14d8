/** Keys of a test's own, and charts that are signed with them. */
import { copyFile, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from '@jest/globals';
import { applyOnce, applySecret, deployed } from './access.js';
import { serveCharts } from './chart-server.js';
import { run } from './command.js';
import { inCheckout } from './environment.js';
import { stalls } from './every-state.js';
import type { Namespace } from './namespace.js';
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

/** Packages the `echo` fixture with these flags of `helm package`. */
export async function pack(version: string, directory = scratchDirectory(), ...flags: string[]) {
  const chart = inCheckout('test/fixtures/charts/echo');
  await run('helm', ['package', chart, `--version=${version}`, `--destination=${directory}`, ...flags]);
  return join(directory, `echo-${version}.tgz`);
}

/** Checks that a signed chart installs, and that one with no provenance file or with another's does not. */
export async function expectProvenanceToCount(namespace: Namespace, name: string, jobImage?: string) {
  const [key, directory] = [await pgpKey(), scratchDirectory()];
  for (const version of ['1.0.0', '1.1.0', '1.2.0']) await pack(version, directory, ...key.flags);
  await rm(join(directory, 'echo-1.1.0.tgz.prov'));
  await copyFile(await pack('1.2.0', undefined, '--app-version=altered'), join(directory, 'echo-1.2.0.tgz'));
  await run('helm', ['repo', 'index', directory]);
  const { url } = await serveCharts(directory);
  const verify = { provider: 'pgp', secretName: (await applySecret(namespace, name, key.entries)).name };

  const chart = await applyOnce(namespace, name, { repo: url, version: '1.0.0', verify, jobImage });
  await deployed(chart);
  for (const [version, cause] of [
    ['1.1.0', 'failed to fetch provenance'],
    ['1.2.0', 'sha256 sum does not match'],
  ]) {
    await chart.apply({ version });
    expect(await stalls(chart)).toMatchObject({
      reason: 'VerificationFailed',
      message: expect.stringContaining(cause),
    });
  }
  expect(await chart.revisions()).toEqual(['deployed']);
}
