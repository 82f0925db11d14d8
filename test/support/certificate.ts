import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { run } from './command.js';
import { NODE_ADDRESS } from './environment.js';
import { scratchDirectory } from './scratch.js';

/** A certificate for a test's server. It is its own authority. */
export async function selfSignedCertificate() {
  const keyFile = join(scratchDirectory(), 'key.pem');
  const cert = await run('openssl', [
    ...['req', '-x509', '-days', '1', '-subj', '/CN=e2e', '-addext', `subjectAltName=IP:${NODE_ADDRESS}`],
    ...['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:prime256v1', '-nodes', '-keyout', keyFile],
  ]);
  return { cert, key: await readFile(keyFile, 'utf8') };
}
