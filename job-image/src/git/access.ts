/** How git reaches a repository. Its settings come from the environment, so no login is on a command line. */
import { existsSync, readFileSync } from 'node:fs';
import { FILE, mountedAt, type RunnerRequest } from '../../../src/api/runner.js';
import { valueOf, type ChartArguments } from '../helm/arguments.js';
import { withScratchFolder } from '../io/scratch.js';

/** Git runs these two through a shell, so they hold no text of the user's. */
const HELPER = String.raw`!login() { printf 'username=%s\npassword=%s\n' "$LOGIN_USER" "$LOGIN_PASSWORD"; }; login`;
const SSH = [
  'ssh -F /dev/null -o BatchMode=yes -o ConnectTimeout=30 -o IdentitiesOnly=yes -o IdentityAgent=none',
  '-o StrictHostKeyChecking=yes -o UpdateHostKeys=no -o GlobalKnownHostsFile=/dev/null',
  '-o UserKnownHostsFile="$KNOWN_HOSTS" -i "$IDENTITY"',
].join(' ');

export function withAccess<T>(
  request: RunnerRequest,
  asked: ChartArguments,
  use: (env: NodeJS.ProcessEnv) => Promise<T>,
): Promise<T> {
  const [identity, token] = [FILE.sshIdentity, FILE.bearerToken]
    .map((file) => mountedAt(request, file))
    .map((path) => (existsSync(path) ? readFileSync(path, 'utf8') : undefined));
  // ssh refuses a key that others may read, as they may in a Secret's volume.
  return withScratchFolder(identity ? [['identity', identity]] : [], (folder) => {
    const settings = Object.entries(settingsOf(asked, token)).filter(([, value]) => value !== undefined);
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
      KNOWN_HOSTS: mountedAt(request, FILE.knownHosts),
      LOGIN_USER: valueOf(asked.flags, '--username'),
      LOGIN_PASSWORD: valueOf(asked.flags, '--password'),
    });
  });
}

function settingsOf({ flags }: ChartArguments, token: string | undefined): Record<string, string | undefined> {
  const url = valueOf(flags, '--repo') ?? '';
  const hasLogin = /^http/i.test(url) && !!valueOf(flags, '--password');
  return {
    // The download stays one file, whose size can be watched.
    'fetch.unpackLimit': '1',
    'maintenance.auto': 'false',
    'http.sslCAInfo': valueOf(flags, '--ca-file'),
    'http.sslCert': valueOf(flags, '--cert-file'),
    'http.sslKey': valueOf(flags, '--key-file'),
    'http.sslVerify': String(!flags.includes('--insecure-skip-tls-verify')),
    // For this host alone, since a redirect may lead to another. A header would follow it there.
    ...(hasLogin && { [`credential.${new URL(url).origin}.helper`]: HELPER }),
    ...(token && { 'http.extraHeader': `Authorization: Bearer ${token}`, 'http.followRedirects': 'false' }),
  };
}
