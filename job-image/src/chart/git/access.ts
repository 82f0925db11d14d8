/** How git reaches a repository. Its settings come from the environment, so no login is on a command line. */
import { readFileSync } from 'node:fs';
import type { ChartLocation } from '../../../../src/api/runner/request.js';
import { addressIn, isSsh } from '../../../../src/api/syntax/git-url.js';
import { withScratchFolder } from '../../io/scratch.js';
import { loginOf, type Means } from '../means.js';

/** Git runs these two through a shell, so they hold no text of the user's. */
const HELPER = String.raw`!login() { printf 'username=%s\npassword=%s\n' "$LOGIN_USER" "$LOGIN_PASSWORD"; }; login`;
const SSH = [
  'ssh -F /dev/null -o BatchMode=yes -o ConnectTimeout=30 -o IdentitiesOnly=yes -o IdentityAgent=none',
  '-o StrictHostKeyChecking=yes -o UpdateHostKeys=no -o GlobalKnownHostsFile=/dev/null',
  '-o UserKnownHostsFile="$KNOWN_HOSTS" -i "$IDENTITY"',
].join(' ');

/** A submodule's `url` may be on another host, which gets no login, no key and no certificate. */
export function withAccess<T>(means: Means, url: string, use: (env: NodeJS.ProcessEnv) => Promise<T>): Promise<T> {
  const given = means.request.location;
  const { ca, knownHosts: hosts } = given.files;
  const serverOf = (each = ''): string => (isSsh(each) ? addressIn(each).host : new URL(each).origin);
  const location =
    serverOf(url) === serverOf(given.repo) ? given : { ...given, hasLogin: false, files: { ca, knownHosts: hosts } };
  const { sshIdentity, bearerToken, knownHosts } = location.files;
  const [identity, token] = [sshIdentity, bearerToken].map((path) => path && readFileSync(path, 'utf8'));
  const { username, password } = location.hasLogin ? loginOf(means) : {};
  // ssh refuses a key that others may read, as they may in a Secret's volume.
  return withScratchFolder(identity ? [['identity', identity]] : [], (folder) => {
    const settings = Object.entries(settingsOf(location, token)).filter(([, value]) => value !== undefined);
    const numbered = settings.flatMap(([name, value], index) => [
      [`GIT_CONFIG_KEY_${index}`, name],
      [`GIT_CONFIG_VALUE_${index}`, value],
    ]);
    return use({
      ...(Object.fromEntries(numbered) as NodeJS.ProcessEnv),
      GIT_CONFIG_COUNT: String(settings.length),
      GIT_CONFIG_GLOBAL: '/dev/null',
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_ALLOW_PROTOCOL: 'https:http:ssh',
      GIT_TERMINAL_PROMPT: '0',
      GIT_SSH_COMMAND: SSH,
      LC_ALL: 'C',
      IDENTITY: `${folder}/identity`,
      KNOWN_HOSTS: knownHosts,
      LOGIN_USER: username,
      LOGIN_PASSWORD: password,
    });
  });
}

function settingsOf(location: ChartLocation, token: string | undefined): Record<string, string | undefined> {
  const { repo: url = '', files } = location;
  const hasLogin = /^http/i.test(url) && location.hasLogin;
  return {
    // The download stays one file, whose size can be watched.
    'fetch.unpackLimit': '1',
    'maintenance.auto': 'false',
    'http.sslCAInfo': files.ca,
    'http.sslCert': files.clientCertificate,
    'http.sslKey': files.clientKey,
    'http.sslVerify': String(!location.insecureSkipTLSVerify),
    // For this host alone, since a redirect may lead to another. A header would follow it there.
    ...(hasLogin && { [`credential.${new URL(url).origin}.helper`]: HELPER }),
    ...(token && { 'http.extraHeader': `Authorization: Bearer ${token}`, 'http.followRedirects': 'false' }),
  };
}
