/** Verifies a chart in a registry with cosign's keys. No transparency log is asked, so it needs only the registry. */
import { readFileSync } from 'node:fs';
import { flagsOf } from '../../../src/api/helm-arguments.js';
import { Failure, failureOf } from '../io/failure.js';
import { withScratchFolder } from '../io/scratch.js';
import { loginOf, type Means } from './means.js';

const UNREACHABLE = /dial tcp|connection reset|i\/o timeout|did not end|status code 5\d\d|TOOMANYREQUESTS/;
const MAX_CAUSE_LENGTH = 300;

/** `output` is that of the Helm which downloaded the archive. The digest in it is of the manifest that Helm read. */
export async function verifySignature(means: Means, keysFile: string, output: string[]): Promise<void> {
  const digest = output.flatMap((line) => /^Digest: (sha256:[0-9a-f]{64})$/.exec(line)?.[1] ?? [])[0];
  if (!digest) throw new Failure('This Helm does not say which digest it has pulled', 'Unsupported');
  const reference = `${means.request.location.chart.replace(/^oci:\/\/|[:@][^/]*$/g, '')}@${digest}`;
  const keys = readFileSync(keysFile, 'utf8').split(/(?=-----BEGIN)/);

  const failures: Failure[] = [];
  for (const key of keys) {
    const failure = await failureOf(verifyWith(means, key, reference));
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

function verifyWith(means: Means, key: string, reference: string): Promise<string> {
  const { programs, request } = means;
  const { location } = request;
  const files: [string, string][] = [
    ['key.pub', key],
    ['config.json', dockerConfigOf(means, reference)],
  ];
  const connection = flagsOf({
    '--allow-http-registry': location.plainHTTP,
    '--allow-insecure-registry': location.insecureSkipTLSVerify,
    '--registry-cacert': location.files.ca,
    '--registry-client-cert': location.files.clientCertificate,
    '--registry-client-key': location.files.clientKey,
  });
  return withScratchFolder(files, (folder) => {
    const args = ['verify', `--key=${folder}/key.pub`, '--private-infrastructure', ...connection, '--', reference];
    return programs.read('cosign', args, { env: { DOCKER_CONFIG: folder } });
  });
}

function dockerConfigOf(means: Means, reference: string): string {
  const { username, password } = loginOf(means);
  const config = means.request.location.files.registryConfig;
  if (!password) return config ? readFileSync(config, 'utf8') : '{}';
  return JSON.stringify({ auths: { [reference.slice(0, reference.indexOf('/'))]: { username, password } } });
}
