/** The programs that a release runs. */
import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { foreignPrograms } from './architectures.js';
import { writeLayout } from './chart-artifact.js';

const PLATFORMS = ['linux/amd64', 'linux/arm64'];
const BUILDERS = { docker: ['buildx', 'inspect'], podman: ['info'], buildah: ['info'] };
const SOURCE_LABEL = 'com.kubedex.helm.source-digest';
const NEEDED = { helm: 'version', crane: 'version', syft: 'version' };

export interface Build {
  /** It takes the place of the Dockerfiles' build stage. */
  folder: string;
  /** A digest of the files that the images and the chart are made from. */
  source: string;
}

export interface Options {
  plainHttp: boolean;
  buildArgs: string[];
}

function works(command: string, ...args: string[]): boolean {
  return spawnSync(command, args, { stdio: 'ignore' }).status === 0;
}

/** Its output goes to the terminal. */
export function run(command: string, ...args: string[]): void {
  execFileSync(command, args, { stdio: ['ignore', 2, 2] });
}

export function read(command: string, ...args: string[]): string {
  return execFileSync(command, args, { encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'], maxBuffer: Infinity });
}

export class Tools {
  readonly #builder: string;
  readonly #options: Options;

  /** Throws if a program is missing, before anything is built. */
  constructor(options: Options) {
    const missing = Object.entries(NEEDED).flatMap(([name, arg]) => (works(name, arg) ? [] : name));
    if (missing.length > 0) throw new Error(`a release needs these on PATH: ${missing.join(', ')}`);
    const [builder] =
      Object.entries(BUILDERS).find(
        ([name, args]) => works(name, ...args) && (name !== 'docker' || works(name, 'info')),
      ) ?? [];
    if (!builder) throw new Error('a release needs docker with buildx and a running engine, podman or buildah');
    this.#builder = builder;
    this.#options = options;
  }

  /** Undefined if the registry has no such tag. Any other failure is an error, or a release could be overwritten. */
  digestOf(reference: string): string | undefined {
    const args = ['digest', reference, ...this.#ifPlainHttp('--insecure')];
    const { status, stdout, stderr } = spawnSync('crane', args, { encoding: 'utf8' });
    if (status === 0) return stdout.trim();
    // Quay and Docker Hub refuse to tell of a repository that does not exist. If the login is at fault, the push fails.
    if (/MANIFEST_UNKNOWN|NAME_UNKNOWN|NOT_FOUND|UNAUTHORIZED|DENIED|401 Unauthorized/.test(stderr)) return undefined;
    throw new Error(`the registry cannot be asked for ${reference}: ${stderr.trim()}`);
  }

  /** The digest that `pushImage` has labelled an image with. */
  sourceOf(reference: string): string | undefined {
    const image = read('crane', 'config', reference, ...this.#ifPlainHttp('--insecure'));
    return (JSON.parse(image) as { config: { Labels?: Record<string, string> } }).config.Labels?.[SOURCE_LABEL];
  }

  /** The image gets its tag only once it is known to be sound, since a tag that exists is kept. */
  pushImage(reference: string, dockerfile: string, build: Build): void {
    const candidate = `${reference}-candidate`;
    const insecure = this.#ifPlainHttp('--insecure');
    this.#buildAndPush(candidate, dockerfile, build);
    for (const platform of PLATFORMS) {
      const files = join(build.folder, 'image.tar');
      run('crane', 'export', `--platform=${platform}`, candidate, files, ...insecure);
      const foreign = foreignPrograms(files, platform.replace('linux/', ''));
      rmSync(files);
      if (foreign.length > 0) throw new Error(`${candidate} cannot run on ${platform}: ${foreign.join(', ')}`);
    }
    run('crane', 'tag', candidate, reference.slice(reference.lastIndexOf(':') + 1), ...insecure);
  }

  #buildAndPush(reference: string, dockerfile: string, { folder, source }: Build): void {
    const builder = this.#builder;
    const buildArgs = this.#options.buildArgs.map((arg) => `--build-arg=${arg}`);
    const flags = [
      `--platform=${PLATFORMS.join()}`,
      `--file=${dockerfile}`,
      `--build-context=build=${folder}`,
      `--label=${SOURCE_LABEL}=${source}`,
      ...buildArgs,
    ];
    if (builder === 'docker') return run(builder, 'buildx', 'build', ...flags, `--tag=${reference}`, '--push', '.');

    // A build adds to its list, so one that an earlier run has left would end up with each platform twice.
    works(builder, 'manifest', 'rm', reference);
    const insecure = this.#ifPlainHttp('--tls-verify=false');
    run(builder, 'build', ...flags, ...insecure, '--layers', `--manifest=${reference}`, '.');
    run(builder, 'manifest', 'push', '--all', '--rm', ...insecure, reference, `docker://${reference}`);
  }

  pushChart(archive: string, reference: string): void {
    const layout = `${archive}.oci`;
    writeLayout(layout, readFileSync(archive), parse(read('helm', 'show', 'chart', archive)) as object);
    run('crane', 'push', layout, reference, ...this.#ifPlainHttp('--insecure'));
  }

  pullChart(repository: string, version: string, folder: string): void {
    run(
      'helm',
      'pull',
      `oci://${repository}`,
      `--version=${version}`,
      `--destination=${folder}`,
      ...this.#ifPlainHttp('--plain-http'),
    );
  }

  /** Writes `PREFIX-ARCHITECTURE.cdx.json` for each platform. */
  describeImage(reference: string, prefix: string): void {
    const env = {
      ...process.env,
      SYFT_CHECK_FOR_APP_UPDATE: 'false',
      SYFT_REGISTRY_INSECURE_USE_HTTP: String(this.#options.plainHttp),
    };
    for (const platform of PLATFORMS) {
      const output = `--output=cyclonedx-json=${prefix}-${platform.replace('linux/', '')}.cdx.json`;
      execFileSync('syft', ['scan', `registry:${reference}`, `--platform=${platform}`, output], {
        env,
        stdio: ['ignore', 2, 2],
      });
    }
  }

  #ifPlainHttp(flag: string): string[] {
    return this.#options.plainHttp ? [flag] : [];
  }
}
