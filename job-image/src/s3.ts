/** Helm's downloader for s3:// URLs. It is a program of its own, so that no other run pays for loading the AWS SDK. */
import { readFileSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { GetObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { REQUEST_VARIABLE, type Envelope } from '../../src/api/runner/request.js';

/** Helm passes a client certificate, its key, a CA file and the URL, and reads the object from standard output. */
async function download([, , caFile, url = '']: string[], env: NodeJS.ProcessEnv): Promise<void> {
  const { request } = JSON.parse(env[REQUEST_VARIABLE] ?? '{}') as Partial<Envelope>;
  const agent = {
    proxyEnv: env,
    ca: caFile ? readFileSync(caFile) : undefined,
    rejectUnauthorized: !(request && 'location' in request && request.location.insecureSkipTLSVerify),
  };
  const client = new S3Client({
    region: env.AWS_REGION || env.AWS_DEFAULT_REGION || 'us-east-1',
    followRegionRedirects: true,
    // Other services seldom have a host name for each bucket.
    forcePathStyle: !!(env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL),
    requestHandler: { httpAgent: agent, httpsAgent: agent, connectionTimeout: 10_000, socketTimeout: 60_000 },
  });
  const { host, pathname } = new URL(url);
  const { Body } = await client.send(
    new GetObjectCommand({ Bucket: host, Key: decodeURIComponent(pathname.slice(1)) }),
  );
  await pipeline(Body as Readable, process.stdout);
}

download(process.argv.slice(2), process.env).catch((error: Error & { $metadata?: { httpStatusCode?: number } }) => {
  const code = error.$metadata?.httpStatusCode;
  const cause = `${error.name}: ${error.message.split('\n')[0]}${code ? ` (status code ${code})` : ''}`;
  // The runner takes Helm's error from the first line that starts like this.
  console.error(`Error: failed to fetch ${process.argv.at(-1)}: ${cause}`);
  process.exitCode = 1;
});
