/** The login for a registry, from `authSecret` or as Docker would find it in `dockerRegistrySecret`. */
import { readFileSync } from 'node:fs';
import { Failure } from '../io/failure.js';
import { loginOf, type Means } from './means.js';

export interface Login {
  username?: string;
  password?: string;
  /** It takes the place of both, and only a token service understands it. */
  refreshToken?: string;
}

interface DockerConfig {
  auths?: Record<string, { auth?: string; username?: string; password?: string; identitytoken?: string }>;
  credHelpers?: Record<string, string>;
  credsStore?: string;
}

/** The controller has put the entry that is meant for the chart under the very name of its host. */
export async function loginFor(means: Means, host: string): Promise<Login> {
  const given = loginOf(means);
  const file = means.request.location.files.registryConfig;
  if (given.password || !file) return given;
  const { auths = {}, credHelpers = {}, credsStore } = configIn(file);
  const helper = credHelpers[host] ?? credsStore;
  if (helper) return fromHelper(means, helper, host);
  const { auth, identitytoken: refreshToken, username, password } = auths[host] ?? {};
  const [, user = username, secret = password] =
    /^([^:]*):(.*)/s.exec(Buffer.from(auth ?? '', 'base64').toString()) ?? [];
  return { username: user, password: secret, refreshToken };
}

function configIn(file: string): DockerConfig {
  try {
    return JSON.parse(readFileSync(file, 'utf8')) as DockerConfig;
  } catch {
    // The parser's own error would quote the text.
    throw new Failure('The .dockerconfigjson of spec.dockerRegistrySecret is not JSON', 'SourceUnavailable');
  }
}

async function fromHelper({ log, programs }: Means, helper: string, host: string): Promise<Login> {
  if (!/^[\w.-]+$/.test(helper)) throw new Failure('The name of the credential helper is no name', 'Unsupported');
  const answer = await programs
    .read(`docker-credential-${helper}`, ['get'], { input: host })
    .catch((error: Failure) => {
      if (!error.message.includes('credentials not found')) throw error;
      return '{}';
    });
  log.hide([answer]);
  const { Username: username, Secret: secret = '' } = JSON.parse(answer) as Record<string, string | undefined>;
  log.hide([secret]);
  return username === '<token>' ? { refreshToken: secret } : { username, password: secret };
}
