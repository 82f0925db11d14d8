/** Verifies a chart in a registry with cosign's keys. No transparency log is asked, so it needs only the registry. */
import { readFileSync } from 'node:fs';
import { flagsOf } from '../../../src/api/runner/helm-arguments.js';
import { withExactHost } from '../../../src/api/syntax/docker-config.js';
import { Failure, failureOf } from '../io/failure.js';
import { withScratchFolder } from '../io/scratch.js';
import { loginOf, type Means } from './means.js';
import { referenceIn } from './registry.js';

/** cosign looks for the signatures of cosign 2 only while there is no bundle, and only over SHA-256, unless it is told. */
const FORMATS = [
  [],
  ...['sha256', 'sha512', 'sha384'].map((hash) => [
    '--new-bundle-format=false',
    `--signature-digest-algorithm=${hash}`,
  ]),
];
/** It also passes any other statement that the key has made about the chart, such as an SBOM. */
const SIGNATURES = ['https://sigstore.dev/cosign/sign/v1', 'cosign container image signature'];
/** The words for a registry that has not given an answer. */
const UNREACHABLE =
  /dial tcp|connection reset|timeout|did not end|x509: |EOF|status code (40[13]|429|5\d\d)|TOOMANYREQUESTS|UNAUTHORIZED|DENIED|UNAVAILABLE/;
const MAX_CAUSE_LENGTH = 300;

/** `output` is that of the Helm which downloaded the archive. The digest in it is of the manifest that Helm read. */
export async function verifySignature(means: Means, keysFile: string, output: string[]): Promise<void> {
  const digest = output.flatMap((line) => /^Digest: (sha256:[0-9a-f]{64})$/.exec(line)?.[1] ?? [])[0];
  if (!digest) throw new Failure('This Helm does not say which digest it has pulled', 'Unsupported');
  const { host, path } = referenceIn(means.request.location.chart);
  const reference = `${host}/${path}@${digest}`;
  const keys = readFileSync(keysFile, 'utf8').split(/(?=-----BEGIN)/);

  const failures: Failure[] = [];
  for (const [format, key] of FORMATS.flatMap((flags) => keys.map((each) => [flags, each] as const))) {
    const failure = await failureOf(verifyWith(means, key, reference, format));
    if (!failure) return;
    if (failure.reason) throw failure;
    if (UNREACHABLE.test(failure.message))
      throw new Failure(`The signatures of ${reference} cannot be read: ${causeIn(failure)}`, 'SourceUnavailable');
    failures.push(failure);
  }
  throw new Failure(`${reference} is not signed with any of the keys: ${causeIn(failures[0])}`, 'VerificationFailed');
}

async function verifyWith(means: Means, key: string, reference: string, format: string[]): Promise<void> {
  const { programs, request } = means;
  const { location } = request;
  const files: [string, string][] = [
    ['key.pub', key],
    ['config.json', dockerConfigOf(means)],
  ];
  const connection = flagsOf({
    '--allow-http-registry': location.plainHTTP,
    '--allow-insecure-registry': location.insecureSkipTLSVerify,
    '--registry-cacert': location.files.ca,
    '--registry-client-cert': location.files.clientCertificate,
    '--registry-client-key': location.files.clientKey,
  });
  const output = await withScratchFolder(files, (folder) => {
    const args = ['verify', `--key=${folder}/key.pub`, '--private-infrastructure', ...format, ...connection];
    return programs.read('cosign', [...args, '--', reference], { env: { DOCKER_CONFIG: folder } });
  });
  const verified = JSON.parse(output) as { critical?: { type?: string } }[];
  if (!verified.some(({ critical }) => SIGNATURES.includes(critical?.type ?? '')))
    throw new Failure('a key has attested something about it, which is no signature');
}

function causeIn({ message }: Pick<Failure, 'message'> = { message: '' }): string {
  return (/^Error: (.*)/m.exec(message)?.[1] ?? message).slice(0, MAX_CAUSE_LENGTH);
}

function dockerConfigOf(means: Means): string {
  const { username, password } = loginOf(means);
  const { chart, files } = means.request.location;
  if (!password) return files.registryConfig ? readFileSync(files.registryConfig, 'utf8') : '{}';
  return JSON.stringify(withExactHost({ auths: { [referenceIn(chart).host]: { username, password } } }, chart));
}
