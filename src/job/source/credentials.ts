/** Credentials reach Helm from the Job's Secret. Its spec holds only the names of files and variables. */
import * as z from 'zod';
import { LOGIN } from '../../api/runner/request.js';
import type { Spec } from '../../api/spec/spec.js';
import { withExactHost } from '../../api/syntax/docker-config.js';
import { isSsh } from '../../api/syntax/git-url.js';
import { secretVariables, type Files } from '../container-inputs.js';
import { parseJson } from '../json.js';
import { requireData, requireEntry, secret, type Related } from '../related.js';
import { SPEC } from '../validation/field.js';
import { InvalidInput } from '../validation/invalid.js';
import { accessFile, type Access } from './access.js';
import { urlCredentials } from './source.js';

const byRegistry = z.record(z.string(), z.unknown()).optional();
const dockerConfig = z.looseObject({ auths: byRegistry, credHelpers: byRegistry });

/** The ways to log in to a kind of source, and the entries that they take. */
const LOGINS = {
  helm: { ways: [basic, clientCertificate], entries: 'username and password, or tls.crt and tls.key' },
  s3: { ways: [s3Keys], entries: 'AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY' },
  git: {
    ways: [gitToken, bearerToken, clientCertificate],
    entries: 'token, bearerToken, username and password, or tls.crt and tls.key',
  },
  ssh: { ways: [sshKey], entries: 'identity and known_hosts' },
};

export function credentialsOf(spec: Spec, related: Related, url: string): Access[] {
  const kind = spec.git ? (isSsh(url) ? 'ssh' : 'git') : url.startsWith('s3://') ? 's3' : 'helm';
  const { ways, entries } = LOGINS[kind];
  const { authSecret } = spec;
  if (kind === 'ssh' && !authSecret)
    throw new InvalidInput('InvalidSpec', SPEC.at('authSecret'), `is missing, and SSH needs a Secret with ${entries}`);
  const data = authSecret && requireData(SPEC.at('authSecret'), related, secret(authSecret));
  if (data && !ways.some((way) => way(data)))
    throw new InvalidInput(
      'ReferenceMissing',
      SPEC.at('authSecret'),
      `Secret ${authSecret.name} needs the entries ${entries}`,
    );
  const inUrl = urlCredentials(spec) ?? {};
  return [...ways.flatMap((way) => way(data ?? {}) ?? way(inUrl) ?? []), ...registryConfig(spec, related, url)];
}

function registryConfig({ dockerRegistrySecret }: Spec, related: Related, url: string): Access[] {
  if (!dockerRegistrySecret) return [];
  const config = requireEntry(
    SPEC.at('dockerRegistrySecret'),
    related,
    secret(dockerRegistrySecret),
    '.dockerconfigjson',
  );
  const parsed = parseJson(dockerConfig, config.toString());
  // An index or a dependency may lead to any registry, but only Docker Hub has several names.
  const address = url.startsWith('oci://') ? url : 'oci://docker.io';
  return [accessFile('registryConfig', parsed ? JSON.stringify(withExactHost(parsed, address)) : config)];
}

/** Git hosts take a token as a password, and few mind the user's name. */
function gitToken({ username = 'x-access-token', token, password = token ?? '' }: Files): Access[] | undefined {
  return basic({ username, password });
}

function bearerToken(data: Files): Access[] | undefined {
  const token = oneLine(data.bearerToken);
  return token ? [accessFile('bearerToken', token)] : undefined;
}

function sshKey({ identity, known_hosts: hosts }: Files): Access[] | undefined {
  if (!identity?.length || !hosts?.length) return undefined;
  // ssh reads a key only with Unix line breaks, the last one included.
  const key = `${identity.toString().replaceAll('\r', '').trim()}\n`;
  return [accessFile('sshIdentity', key), accessFile('knownHosts', hosts)];
}

function basic(data: Files): Access[] | undefined {
  const [username, password] = [oneLine(data.username), oneLine(data.password)];
  // Helm sends neither unless it has both.
  if (!username || !password) return undefined;
  return [{ hasLogin: true, ...secretVariables({ [LOGIN.username]: username, [LOGIN.password]: password }) }];
}

function clientCertificate({ 'tls.crt': certificate, 'tls.key': key }: Files): Access[] | undefined {
  if (!certificate?.length || !key?.length) return undefined;
  return [accessFile('clientCertificate', certificate), accessFile('clientKey', key)];
}

function s3Keys(data: Files): Access[] | undefined {
  const id = oneLine(data.AWS_ACCESS_KEY_ID ?? data.username);
  const key = oneLine(data.AWS_SECRET_ACCESS_KEY ?? data.password);
  const token = oneLine(data.AWS_SESSION_TOKEN);
  if (!id || !key) return undefined;
  const variables = { AWS_ACCESS_KEY_ID: id, AWS_SECRET_ACCESS_KEY: key, ...(token && { AWS_SESSION_TOKEN: token }) };
  // With keys of its own, the Job must never fall back on those of its node.
  return [{ env: { AWS_EC2_METADATA_DISABLED: 'true' }, ...secretVariables(variables) }];
}

/** `echo password | base64` leaves a line break in the Secret. */
function oneLine(content: string | Buffer = ''): string {
  return content.toString().replace(/\r?\n$/, '');
}
