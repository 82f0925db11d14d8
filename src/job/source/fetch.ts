/** The arguments that name a chart and let Helm fetch it. */
import { FOLDER } from '../../api/runner.js';
import type { Spec } from '../../api/spec/spec.js';
import type { Attempt, Release } from '../../api/status.js';
import { tagOf } from '../../api/version.js';
import { combine, literal, MAX_FILES_BYTES, switches, type Flags } from '../container-inputs.js';
import { checkSize, InvalidInput } from '../invalid.js';
import { requireData, type Related } from '../related.js';
import { credentialsOf } from './credentials.js';
import { isFloating, type Source } from './source.js';
import { verification } from './verify.js';

/** k3s's name for the API server, which serves its bundled charts. */
const API_SERVER = '%{KUBERNETES_API}%';
const API_SERVER_CA = '/var/run/secrets/kubernetes.io/serviceaccount/ca.crt';

/** `pin` comes from `pinOf`. */
export function fetchOf(source: Source, spec: Spec, related: Related, pin: string | undefined): Flags {
  const signature = verification(spec, source, related);
  if (source.kind === 'Inline')
    return { args: [`${FOLDER.files}/chart.tgz`], files: { 'chart.tgz': decode(source.archive) } };

  const url = 'repo' in source ? source.repo : source.chart;
  const pinned = pin && isFloating(source) && (source.kind === 'Registry' ? tagOf(pin) : pin);
  const version = literal(pinned || source.version || '');
  const expand = (text: string): string =>
    literal(text).replaceAll(API_SERVER, '$(KUBERNETES_SERVICE_HOST):$(KUBERNETES_SERVICE_PORT)');
  const repo = 'repo' in source ? expand(source.repo) : '';
  const parts = [
    {
      args: [expand(source.chart), ...(repo ? [`--repo=${repo}`] : []), ...(version ? [`--version=${version}`] : [])],
      env: { REPO: repo, VERSION: version },
    },
    connection(spec),
    trust(spec, related, url),
    ...credentialsOf(spec, related, url),
    signature,
  ];
  return { ...combine(...parts), args: parts.flatMap(({ args }) => args) };
}

/** The version or commit to use if the source names none exactly. An edit of a value must not bring a newer chart. */
export function pinOf(source: Source, attempt: Attempt, known: Release | undefined): string | undefined {
  const stays = !followsSource(attempt, known) && known?.sourceDigest === attempt.sourceDigest;
  const chart = attempt.approved ?? (stays ? known : undefined);
  return source.kind === 'Git' ? chart?.commit : chart?.chartVersion;
}

/** Whether the attempt takes the newest chart that the source gives. */
export function followsSource({ action, unattended }: Attempt, known: Release | undefined): boolean {
  return action === 'Check' || (!!unattended && known?.outdated === 'Chart');
}

function decode(archive: string): Buffer {
  const invalid = (cause: string): InvalidInput => new InvalidInput('InvalidSpec', 'spec.chartContent', cause);
  if (!/^[\w+/-]+={0,2}$/.test(archive)) throw invalid('is not base64: make it with `base64 < chart.tgz`');
  const bytes = Buffer.from(archive, 'base64');
  checkSize('spec.chartContent, decoded', bytes.length, MAX_FILES_BYTES);
  if (bytes[0] !== 0x1f || bytes[1] !== 0x8b)
    throw invalid('is not the base64 of a .tgz file: make one with `helm package`');
  return bytes;
}

function connection({ insecureSkipTLSVerify, plainHTTP, authPassCredentials, s3 = {} }: Spec): Flags {
  return {
    args: switches({
      '--insecure-skip-tls-verify': insecureSkipTLSVerify,
      '--plain-http': plainHTTP,
      '--pass-credentials': authPassCredentials,
    }),
    env: {
      // For S3 only: a role is still assumed at STS.
      ...(s3.endpoint && { AWS_ENDPOINT_URL_S3: literal(s3.endpoint) }),
      ...(s3.region && { AWS_REGION: s3.region }),
    },
  };
}

function trust({ repoCA, repoCAConfigMap }: Spec, related: Related, url: string): Flags {
  const entries =
    repoCAConfigMap && requireData('spec.repoCAConfigMap', related, { kind: 'ConfigMap', ...repoCAConfigMap });
  const given = {
    'spec.repoCA': repoCA?.trim() || undefined,
    'spec.repoCAConfigMap': entries && Object.values(entries).join('\n'),
  };
  const certificates = Object.entries(given).flatMap(([field, text]) => {
    if (text === undefined) return [];
    // Only the certificates, in case the text also holds a private key.
    const found = text.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g);
    if (!found)
      throw new InvalidInput('InvalidSpec', field, 'holds no certificate in PEM form (-----BEGIN CERTIFICATE-----)');
    return found;
  });
  if (certificates.length === 0) return { args: url.includes(API_SERVER) ? [`--ca-file=${API_SERVER_CA}`] : [] };
  return { args: [`--ca-file=${FOLDER.files}/ca.crt`], files: { 'ca.crt': `${certificates.join('\n')}\n` } };
}
