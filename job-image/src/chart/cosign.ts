/** Verifies a chart in a registry with cosign's keys. No transparency log is asked, so it needs only the registry. */
import { readFileSync } from 'node:fs';
import { FILE, mountedAt } from '../../../src/api/runner.js';
import { Failure } from '../failure.js';
import { valueOf, type ChartArguments } from '../helm/arguments.js';
import { failureOf } from '../helm/process.js';
import type { Programs } from '../io/programs.js';
import { withScratchFolder } from '../io/scratch.js';
import type { Means } from './source.js';

const UNREACHABLE = /dial tcp|connection reset|i\/o timeout|did not end|status code 5\d\d|TOOMANYREQUESTS/;
const MAX_CAUSE_LENGTH = 300;

/** `output` is that of the Helm which downloaded the archive. The digest in it is of the manifest that Helm read. */
export async function verifySignature(
  { programs, request }: Means,
  asked: ChartArguments,
  output: string[],
): Promise<void> {
  const digest = output.flatMap((line) => /^Digest: (sha256:[0-9a-f]{64})$/.exec(line)?.[1] ?? [])[0];
  if (!digest) throw new Failure('This Helm does not say which digest it has pulled', 'Unsupported');
  const reference = `${asked.name.replace(/^oci:\/\/|[:@][^/]*$/g, '')}@${digest}`;
  const keys = readFileSync(mountedAt(request, FILE.cosignKeys), 'utf8').split(/(?=-----BEGIN)/);

  const failures: Failure[] = [];
  for (const key of keys) {
    const failure = await failureOf(verifyWith(programs, key, reference, asked.flags));
    if (!failure) return;
    if (failure.reason) throw failure;
    failures.push(failure);
  }
  const outage = failures.find(({ message }) => UNREACHABLE.test(message));
  const cause = /^Error: (.*)/m.exec((outage ?? failures[0])?.message ?? '')?.[1]?.slice(0, MAX_CAUSE_LENGTH);
  throw outage
    ? new Failure(`The signatures of ${reference} cannot be read: ${cause ?? outage.message}`, 'SourceUnavailable')
    : new Failure(`${reference} is not signed with any of the keys: ${cause}`, 'VerificationFailed');
}

function verifyWith(programs: Programs, key: string, reference: string, flags: string[]): Promise<string> {
  const files: [string, string][] = [
    ['key.pub', key],
    ['config.json', dockerConfigOf(reference, flags)],
  ];
  const passed = (from: string, to: string): string[] => {
    const value = valueOf(flags, from);
    return value ? [`${to}=${value}`] : [];
  };
  const connection = [
    `--allow-http-registry=${flags.includes('--plain-http')}`,
    `--allow-insecure-registry=${flags.includes('--insecure-skip-tls-verify')}`,
    ...passed('--ca-file', '--registry-cacert'),
    ...passed('--cert-file', '--registry-client-cert'),
    ...passed('--key-file', '--registry-client-key'),
  ];
  return withScratchFolder(files, (folder) => {
    const args = ['verify', `--key=${folder}/key.pub`, '--private-infrastructure', ...connection, '--', reference];
    return programs.read('cosign', args, { env: { DOCKER_CONFIG: folder } });
  });
}

function dockerConfigOf(reference: string, flags: string[]): string {
  const [username, password, config] = ['--username', '--password', '--registry-config'].map((name) =>
    valueOf(flags, name),
  );
  if (!password) return config ? readFileSync(config, 'utf8') : '{}';
  return JSON.stringify({ auths: { [reference.slice(0, reference.indexOf('/'))]: { username, password } } });
}
