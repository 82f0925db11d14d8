/** Runs real Renovate on a folder. It is installed into the cache, since it is no dependency of the project. */
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { run } from '../../support/command.js';
import { inCheckout } from '../../support/environment.js';

const VERSION = '44.121.2';
const CACHE = process.env.HELM_CONTROLLER_CACHE ?? join(homedir(), '.cache/helm-controller');
const PREFIX = join(CACHE, `renovate-${VERSION}`);
const DIST = join(PREFIX, 'node_modules/renovate/dist');

export const PRESET: object = JSON.parse(readFileSync(inCheckout('examples/renovate/renovate.json'), 'utf8'));

export interface Dependency {
  depName?: string;
  packageName?: string;
  datasource?: string;
  currentValue?: string;
  currentDigest?: string;
  skipReason?: string;
  updates?: object[];
}

/** What each manager has found in each file. */
export type PackageFiles = Record<string, { packageFile: string; deps: Dependency[] }[]>;

/** Renovate needs a newer Node than the project does, so it runs on that of the images. */
async function pathWithNode(): Promise<string> {
  const node = realpathSync((await run('sh', ['-c', 'command -v image-node'])).trim());
  return `PATH=${dirname(node)}${delimiter}${process.env.PATH}`;
}

export async function installRenovate(): Promise<void> {
  if (existsSync(join(PREFIX, '.complete'))) return;
  mkdirSync(PREFIX, { recursive: true });
  const flags = [`--prefix=${PREFIX}`, '--ignore-scripts', '--omit=optional', '--no-audit', '--no-fund'];
  const install = ['env', await pathWithNode(), 'npm', 'install', ...flags, `renovate@${VERSION}`];
  await run(inCheckout('test/cluster/outside'), install);
  writeFileSync(join(PREFIX, '.complete'), '');
}

/** Nothing of the caller's environment reaches Renovate, so that it finds no token. */
async function node(args: string[], cwd: string, variables: string[], input?: string): Promise<string> {
  return run('env', ['-i', await pathWithNode(), 'RENOVATE_X_IGNORE_RE2=true', ...variables, 'node', ...args], {
    cwd,
    input,
  });
}

/** `config` is the global configuration. Whatever is not for 127.0.0.1 is sent to `proxy`. */
export async function renovate(
  folder: string,
  dryRun: 'extract' | 'lookup',
  config: object,
  proxy?: string,
): Promise<PackageFiles> {
  const home = mkdtempSync(join(tmpdir(), 'renovate-'));
  try {
    const [file, reportPath] = [join(home, 'config.json'), join(home, 'report.json')];
    writeFileSync(
      file,
      JSON.stringify({ onboarding: false, baseDir: home, reportType: 'file', reportPath, ...config }),
    );
    const proxies = proxy ? [`http_proxy=${proxy}`, `https_proxy=${proxy}`, 'no_proxy=127.0.0.1'] : [];
    const variables = [`HOME=${home}`, `RENOVATE_CONFIG_FILE=${file}`, ...proxies];
    const log = await node([join(DIST, 'renovate.js'), '--platform=local', `--dry-run=${dryRun}`], folder, variables);
    const { packageFiles, problems } = JSON.parse(readFileSync(reportPath, 'utf8')).repositories.local;
    if (/jsonata|config|preset/i.test(JSON.stringify(problems))) throw new Error(`Renovate has complained: ${log}`);
    return packageFiles;
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}

/** The local platform makes no branch, so this hands the updates to the code with which Renovate edits one. */
export async function writeUpdates(folder: string, found: PackageFiles): Promise<void> {
  await node([inCheckout('test/long/renovate/write-updates.js'), DIST], folder, [], JSON.stringify(found));
}
