/** Credentials reach Helm from the Job's Secret. Its spec holds only the names of files and variables. */
import { FOLDER } from '../api/runner.js';
import type { Spec } from '../api/spec.js';
import type { Fetch } from './fetch.js';
import { InvalidInput } from './invalid.js';
import { requireData, requireEntry, secret, type Related } from './related.js';
import { urlCredentials } from './source.js';
import { secretVariables, type Files } from './supplies.js';

export function credentialsOf(spec: Spec, related: Related, url: string): Fetch[] {
  const data = spec.authSecret && requireData('spec.authSecret', related, secret(spec.authSecret));
  const kinds = url.startsWith('s3://') ? [s3Keys] : [basic, clientCertificate];
  const found = kinds.flatMap((kind) => kind(data ?? urlCredentials(spec) ?? {}) ?? []);
  if (data && found.length === 0) {
    const wanted = url.startsWith('s3://')
      ? 'AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY'
      : 'username and password, or tls.crt and tls.key';
    throw new InvalidInput(
      'ReferenceMissing',
      'spec.authSecret',
      `Secret ${spec.authSecret?.name} needs the entries ${wanted}`,
    );
  }
  if (!spec.dockerRegistrySecret) return found;
  const config = requireEntry(
    'spec.dockerRegistrySecret',
    related,
    secret(spec.dockerRegistrySecret),
    '.dockerconfigjson',
  );
  return [
    ...found,
    { args: [`--registry-config=${FOLDER.secrets}/registry.json`], secrets: { 'registry.json': config } },
  ];
}

function basic({ username, password }: Files): Fetch | undefined {
  if (username === undefined || password === undefined) return undefined;
  return {
    args: ['--username=$(REPO_USERNAME)', '--password=$(REPO_PASSWORD)'],
    ...secretVariables({ REPO_USERNAME: oneLine(username), REPO_PASSWORD: oneLine(password) }),
  };
}

function clientCertificate({ 'tls.crt': certificate, 'tls.key': key }: Files): Fetch | undefined {
  if (!certificate || !key) return undefined;
  return {
    args: [`--cert-file=${FOLDER.secrets}/tls.crt`, `--key-file=${FOLDER.secrets}/tls.key`],
    secrets: { 'tls.crt': certificate, 'tls.key': key },
  };
}

function s3Keys(data: Files): Fetch | undefined {
  const {
    AWS_ACCESS_KEY_ID: id = data.username,
    AWS_SECRET_ACCESS_KEY: key = data.password,
    AWS_SESSION_TOKEN: token,
  } = data;
  if (!id || !key) return undefined;
  const variables = {
    AWS_ACCESS_KEY_ID: oneLine(id),
    AWS_SECRET_ACCESS_KEY: oneLine(key),
    ...(token && { AWS_SESSION_TOKEN: oneLine(token) }),
  };
  // With keys of its own, the Job must never fall back on those of its node.
  return { args: [], env: { AWS_EC2_METADATA_DISABLED: 'true' }, ...secretVariables(variables) };
}

/** `echo password | base64` leaves a line break in the Secret. */
function oneLine(content: string | Buffer): string {
  return content.toString().replace(/\r?\n$/, '');
}
