import { readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { selfSignedCertificate } from './certificate.js';
import { cleanUp } from './cleanup.js';
import { freePort, startDaemon } from './daemon.js';
import { NODE_ADDRESS } from './environment.js';
import { scratchDirectory } from './scratch.js';

interface S3Keys {
  AWS_ACCESS_KEY_ID: string;
  AWS_SECRET_ACCESS_KEY: string;
}

const PARTS = ['master', 'volume', 'filer', 's3'];
const PORTS = PARTS.flatMap((part) => [`${part}.port`, `${part}.port.grpc`]);

/** SeaweedFS, which gives the files of `charts` at `s3://charts/stable` to these keys only. */
export async function startS3(keys: S3Keys, charts: string) {
  const directory = scratchDirectory();
  const { cert, key } = await selfSignedCertificate();
  const credentials = [{ accessKey: keys.AWS_ACCESS_KEY_ID, secretKey: keys.AWS_SECRET_ACCESS_KEY }];
  const identities = JSON.stringify({ identities: [{ name: 'reader', credentials, actions: ['Read'] }] });
  for (const [name, text] of Object.entries({ cert, key, identities })) await writeFile(join(directory, name), text);

  const ports: Record<string, number> = {};
  for (const name of [...PORTS, 's3.port.https']) ports[name] = await freePort();
  const flags = {
    ...ports,
    dir: directory,
    ip: NODE_ADDRESS,
    'master.telemetry': false,
    'master.peers': 'none',
    // Small files then need no volume, and so no free share of the disk.
    'filer.saveToFilerLimit': 1_000_000,
    'filer.localSocket': join(directory, 'filer.sock'),
    s3: true,
    's3.config': 'identities',
    's3.cert.file': 'cert',
    's3.key.file': 'key',
    's3.localSocket': join(directory, 's3.sock'),
    's3.port.iceberg': 0,
  };
  const endpoint = `http://${NODE_ADDRESS}:${ports['s3.port']}`;
  const args = ['server', ...Object.entries(flags).map(([name, value]) => `-${name}=${value}`)];
  // It has no flag to put these elsewhere.
  for (const part of PARTS) {
    cleanUp(() => rm(`/tmp/seaweedfs-${part}-grpc-${ports[`${part}.port.grpc`]}.sock`, { force: true }));
  }
  await startDaemon('weed', args, directory, () => succeeds(`${endpoint}/healthz`));

  for (const name of await readdir(charts)) {
    const url = `http://${NODE_ADDRESS}:${ports['filer.port']}/buckets/charts/stable/${name}`;
    await succeeds(url, { method: 'PUT', body: await readFile(join(charts, name)) });
  }
  return { endpoint, tlsEndpoint: `https://${NODE_ADDRESS}:${ports['s3.port.https']}`, ca: cert };
}

async function succeeds(url: string, request?: RequestInit) {
  const response = await fetch(url, request);
  const body = await response.text();
  if (!response.ok) throw new Error(`${url} answered ${response.status}: ${body}`);
}
