/** A request as Helm's command line, in the flags that Helm 3.17 and Helm 4 both have. All of this is pure. */
import { LOGIN, type ChartLocation, type RunnerRequest, type UpgradeRequest } from './request.js';

export const DEFAULT_MAX_HISTORY = 10;

/** k3s's name for the API server, which serves its bundled charts. */
export const API_SERVER = '%{KUBERNETES_API}%';

/** Only the runner has this post-renderer, so a plain Helm refuses a command line that names it. */
export const POST_RENDERER = 'helm-controller-runner';
export const POST_RENDERER_FLAG = `--post-renderer=${POST_RENDERER}`;

/** How an argument is written for whoever starts Helm. The kubelet expands variables, and the runner has their values. */
export interface Spelling {
  text: (text: string) => string;
  variable: (name: string) => string;
}

/** Those of these flags that are on, or that have a value. */
export function flagsOf(flags: Record<string, string | number | boolean | undefined>): string[] {
  return Object.entries(flags).flatMap(([name, value]) => {
    if (value === undefined || value === false || value === '') return [];
    return value === true ? name : `${name}=${value}`;
  });
}

export function addressOf(url: string, { text, variable }: Spelling): string {
  const server = (): string => `${variable('KUBERNETES_SERVICE_HOST')}:${variable('KUBERNETES_SERVICE_PORT')}`;
  return text(url).replaceAll(API_SERVER, server);
}

/** The chart, and the flags that fetch it. */
export function chartArguments(location: ChartLocation, spelling: Spelling): string[] {
  const { chart, repo = '', version = '', hasLogin, files } = location;
  return [
    addressOf(chart, spelling),
    ...flagsOf({
      '--repo': addressOf(repo, spelling),
      '--version': spelling.text(version),
      '--insecure-skip-tls-verify': location.insecureSkipTLSVerify,
      '--plain-http': location.plainHTTP,
      '--pass-credentials': location.passesCredentials,
      '--ca-file': files.ca,
      '--username': hasLogin && spelling.variable(LOGIN.username),
      '--password': hasLogin && spelling.variable(LOGIN.password),
      '--cert-file': files.clientCertificate,
      '--key-file': files.clientKey,
      '--registry-config': files.registryConfig,
      '--verify': !!files.keyring,
      '--keyring': files.keyring,
    }),
  ];
}

/** For every command that changes a release. */
export function commonFlags({ release, timeoutSeconds, options }: RunnerRequest): string[] {
  return flagsOf({
    '--namespace': release.namespace,
    '--timeout': `${timeoutSeconds}s`,
    '--no-hooks': options.disableHooks,
  });
}

export function waitsForJobs({ options }: RunnerRequest): boolean {
  return options.waitForJobs !== false && options.wait !== false;
}

export function labelsFlag(labels: Record<string, string>): string {
  const pairs = Object.entries(labels).map((label) => label.join('='));
  return `--labels=${pairs.join(',')}`;
}

export function valuesFlags({ values, set }: Pick<UpgradeRequest, 'values' | 'set'>): string[] {
  return [
    ...values.map(({ path, targetPath }) => (targetPath ? `--set-file=${targetPath}=${path}` : `--values=${path}`)),
    ...set.json.map(([key, value]) => `--set-json=${key}=${JSON.stringify(value)}`),
    ...set.integers.map(([key, value]) => `--set=${key}=${String(value)}`),
  ];
}
