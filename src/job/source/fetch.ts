/** Where a Job finds its chart, and what it needs in order to fetch it. */
import { addressOf, API_SERVER } from '../../api/runner/helm-arguments.js';
import { FOLDER, type ChartLocation } from '../../api/runner/request.js';
import type { Spec } from '../../api/spec/spec.js';
import type { Attempt } from '../../api/status/memory.js';
import type { Release } from '../../api/status/record.js';
import { combine, FOR_KUBELET, literal, MAX_FILES_BYTES, type ContainerInputs } from '../container-inputs.js';
import { requireData, type Related } from '../related.js';
import { SPEC } from '../validation/field.js';
import { checkSize, InvalidInput, type Check } from '../validation/invalid.js';
import { accessFile, type Access } from './access.js';
import { credentialsOf } from './credentials.js';
import { isFloating, type Source } from './source.js';
import { verification } from './verify.js';

const API_SERVER_CA = '/var/run/secrets/kubernetes.io/serviceaccount/ca.crt';

type Fetch = ContainerInputs & { location: ChartLocation };

/** `pin` comes from `pinOf`. */
export function fetchOf(source: Source, spec: Spec, related: Related, pin: string | undefined): Fetch {
  const signature = verification(spec, source, related);
  if (source.kind === 'Inline') {
    const location = { kind: 'Path', chart: `${FOLDER.files}/chart.tgz`, files: {} } as const;
    return { ...combine({ files: { 'chart.tgz': decode(source.archive) } }), location };
  }

  const repo = 'repo' in source ? source.repo : undefined;
  const url = repo ?? source.chart;
  const version = (isFloating(source) && pin) || source.version;
  const env = { REPO: addressOf(repo ?? '', FOR_KUBELET), VERSION: literal(version ?? ''), ...s3Variables(spec) };
  const parts = [trust(spec, related, url), ...credentialsOf(spec, related, url), signature];
  const location: ChartLocation = {
    ...source,
    version,
    hasLogin: parts.some(({ hasLogin }) => hasLogin),
    passesCredentials: spec.authPassCredentials,
    insecureSkipTLSVerify: spec.insecureSkipTLSVerify,
    plainHTTP: spec.plainHTTP,
    files: Object.fromEntries(parts.flatMap(({ paths = {} }) => Object.entries(paths))),
  };
  return { ...combine({ env }, ...parts), location };
}

export function sourceChecks(source: Source, spec: Spec, related: Related): Check[] {
  const signature = (): unknown => verification(spec, source, related);
  if (source.kind === 'Inline') return [signature, () => decode(source.archive)];
  const url = 'repo' in source ? source.repo : source.chart;
  return [signature, () => trust(spec, related, url), () => credentialsOf(spec, related, url)];
}

/** The version or commit to use if the source names none exactly. An edit of a value must not bring a newer chart. */
export function pinOf(source: Source, attempt: Attempt, known: Release | undefined): string | undefined {
  const stays = !followsSource(attempt, known) && known?.sourceDigest === attempt.sourceDigest;
  const chart = attempt.approved ?? (stays ? known : undefined);
  return source.kind === 'Git' ? chart?.commit : chart?.chartVersion;
}

/** Whether the attempt takes the newest chart that the source gives. */
export function followsSource({ action }: Attempt, known: Release | undefined): boolean {
  return action === 'Check' || known?.outdated === 'Chart';
}

function decode(archive: string): Buffer {
  const invalid = (cause: string): InvalidInput => new InvalidInput('InvalidSpec', SPEC.at('chartContent'), cause);
  if (!/^[\w+/-]+={0,2}$/.test(archive)) throw invalid('is not base64: make it with `base64 < chart.tgz`');
  const bytes = Buffer.from(archive, 'base64');
  checkSize(SPEC.at('chartContent').called('spec.chartContent, decoded'), bytes.length, MAX_FILES_BYTES);
  if (bytes[0] !== 0x1f || bytes[1] !== 0x8b)
    throw invalid('is not the base64 of a .tgz file: make one with `helm package`');
  return bytes;
}

function s3Variables({ s3 = {} }: Spec): Record<string, string> {
  return {
    // For S3 only: a role is still assumed at STS.
    ...(s3.endpoint && { AWS_ENDPOINT_URL_S3: literal(s3.endpoint) }),
    ...(s3.region && { AWS_REGION: s3.region }),
  };
}

function trust({ repoCA, repoCAConfigMap }: Spec, related: Related, url: string): Access {
  const entries =
    repoCAConfigMap && requireData(SPEC.at('repoCAConfigMap'), related, { kind: 'ConfigMap', ...repoCAConfigMap });
  const given = {
    repoCA: repoCA?.trim() || undefined,
    repoCAConfigMap: entries && Object.values(entries).join('\n'),
  };
  const certificates = Object.entries(given).flatMap(([field, text]) => {
    if (text === undefined) return [];
    // Only the certificates, in case the text also holds a private key.
    const found = text.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g);
    if (!found)
      throw new InvalidInput(
        'InvalidSpec',
        SPEC.at(field),
        'holds no certificate in PEM form (-----BEGIN CERTIFICATE-----)',
      );
    return found;
  });
  if (certificates.length === 0) return url.includes(API_SERVER) ? { paths: { ca: API_SERVER_CA } } : {};
  return accessFile('ca', `${certificates.join('\n')}\n`);
}
