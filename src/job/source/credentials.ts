/** Credentials reach Helm from the Job's Secret. Its spec holds only the names of files and variables. */
import { FOLDER } from '../../api/runner.js';
import type { Spec } from '../../api/spec/spec.js';
import { secretVariables, type Files, type Flags } from '../container-inputs.js';
import { InvalidInput } from '../invalid.js';
import { requireData, requireEntry, secret, type Related } from '../related.js';
import { urlCredentials } from './source.js';

export function credentialsOf(spec: Spec, related: Related, url: string): Flags[] {
  const isS3 = url.startsWith('s3://');
  const kinds = isS3 ? [s3Keys] : [basic, clientCertificate];
  const data = spec.authSecret && requireData('spec.authSecret', related, secret(spec.authSecret));
  if (data && !kinds.some((kind) => kind(data))) {
    const wanted = isS3
      ? 'AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY'
      : 'username and password, or tls.crt and tls.key';
    throw new InvalidInput(
      'ReferenceMissing',
      'spec.authSecret',
      `Secret ${spec.authSecret?.name} needs the entries ${wanted}`,
    );
  }
  const inUrl = urlCredentials(spec) ?? {};
  return [...kinds.flatMap((kind) => kind(data ?? {}) ?? kind(inUrl) ?? []), ...registryConfig(spec, related)];
}

function registryConfig({ dockerRegistrySecret }: Spec, related: Related): Flags[] {
  if (!dockerRegistrySecret) return [];
  const config = requireEntry('spec.dockerRegistrySecret', related, secret(dockerRegistrySecret), '.dockerconfigjson');
  return [{ args: [`--registry-config=${FOLDER.secrets}/registry.json`], secrets: { 'registry.json': config } }];
}

function basic(data: Files): Flags | undefined {
  const [username, password] = [oneLine(data.username), oneLine(data.password)];
  // Helm sends neither unless it has both.
  if (!username || !password) return undefined;
  return {
    args: ['--username=$(REPO_USERNAME)', '--password=$(REPO_PASSWORD)'],
    ...secretVariables({ REPO_USERNAME: username, REPO_PASSWORD: password }),
  };
}

function clientCertificate({ 'tls.crt': certificate, 'tls.key': key }: Files): Flags | undefined {
  if (!certificate?.length || !key?.length) return undefined;
  return {
    args: [`--cert-file=${FOLDER.secrets}/tls.crt`, `--key-file=${FOLDER.secrets}/tls.key`],
    secrets: { 'tls.crt': certificate, 'tls.key': key },
  };
}

function s3Keys(data: Files): Flags | undefined {
  const id = oneLine(data.AWS_ACCESS_KEY_ID ?? data.username);
  const key = oneLine(data.AWS_SECRET_ACCESS_KEY ?? data.password);
  const token = oneLine(data.AWS_SESSION_TOKEN);
  if (!id || !key) return undefined;
  const variables = { AWS_ACCESS_KEY_ID: id, AWS_SECRET_ACCESS_KEY: key, ...(token && { AWS_SESSION_TOKEN: token }) };
  // With keys of its own, the Job must never fall back on those of its node.
  return { args: [], env: { AWS_EC2_METADATA_DISABLED: 'true' }, ...secretVariables(variables) };
}

/** `echo password | base64` leaves a line break in the Secret. */
function oneLine(content: string | Buffer = ''): string {
  return content.toString().replace(/\r?\n$/, '');
}
