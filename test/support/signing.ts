/** Keys of a test's own, and charts that are signed with them. */
import { generateKeyPairSync, sign } from 'node:crypto';
import { copyFile, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from '@jest/globals';
import { applyOnce, applySecret, deployed } from './access.js';
import { serveCharts } from './chart-server.js';
import { run } from './command.js';
import { inCheckout } from './environment.js';
import { stalls } from './every-state.js';
import type { Namespace } from './namespace.js';
import { scratchDirectory } from './scratch.js';

const OFFLINE = ['--yes', '--key=cosign.key', '--use-signing-config=false', '--tlog-upload=false'];

export async function cosignKey() {
  const directory = scratchDirectory();
  const cosign = (...args: string[]) =>
    run('env', ['COSIGN_PASSWORD=', `HOME=${directory}`, 'cosign', ...args], { cwd: directory });
  const loginFlags = ({ username, password }) => [
    ...[`--registry-username=${username}`, `--registry-password=${password}`],
    '--allow-http-registry',
  ];
  await cosign('generate-key-pair');
  return {
    entries: { 'cosign.pub': await readFile(join(directory, 'cosign.pub'), 'utf8') },

    /** Asks no service of Sigstore's. cosign 2 wrote the legacy format. */
    sign(reference: string, login, { isLegacy = false } = {}) {
      const format = `--new-bundle-format=${!isLegacy}`;
      return cosign('sign', ...OFFLINE, format, ...loginFlags(login), reference);
    },

    async attest(reference: string, login) {
      await writeFile(join(directory, 'predicate.json'), '{"scanned": true}');
      const statement = ['--predicate=predicate.json', '--type=https://example.test/scan'];
      return cosign('attest', ...OFFLINE, ...statement, ...loginFlags(login), reference);
    },

    /** With a new key, as a key service would. Returns that key. */
    async signWithRsa(reference: string, login, hash: string) {
      const { privateKey, publicKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
      const critical = {
        identity: { 'docker-reference': reference.split('@')[0] },
        image: { 'docker-manifest-digest': reference.split('@')[1] },
        type: 'cosign container image signature',
      };
      const payload = JSON.stringify({ critical, optional: null });
      await writeFile(join(directory, 'payload'), payload);
      await writeFile(join(directory, 'signature'), sign(hash, Buffer.from(payload), privateKey).toString('base64'));
      await cosign(
        'attach',
        'signature',
        '--payload=payload',
        '--signature=signature',
        ...loginFlags(login),
        reference,
      );
      return { entries: { 'rsa.pub': publicKey.export({ type: 'spki', format: 'pem' }) } };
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
