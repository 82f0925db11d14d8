/** The chart that an upgrade's arguments name. It is downloaded once, so that every step sees the same archive. */
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { EXACT_VERSION, tagOf } from '../../../src/api/version.js';
import { during, Failure, inStep } from '../failure.js';
import { VERSION_FLAG, type ChartArguments } from '../helm/arguments.js';
import { startPaused, type Paused } from '../helm/pause.js';
import type { Helm } from '../helm/process.js';
import { Stalled } from '../helm/watchdog.js';
import { scratchFolder } from '../io/scratch.js';
import { filesIn, metadataIn, type ChartFiles } from './archive.js';
import { isAskedFor } from './versions.js';

const NO_TAG_MATCHES = /unable to locate any tags|could not locate a version matching/i;
const TAG_RULE =
  'Helm matches a range only against tags such as 1.2.3, so it does not see one that begins with "v". To use such a tag, set version to it';

export interface Chart {
  /** Where Helm finds it. */
  path: string;
  name: string;
  version: string;
  /** Of the archive. A chart that was local from the start cannot change, and has none. */
  digest?: string;
  files: ChartFiles;
}

export class Source {
  readonly #helm: Helm;
  #asked: ChartArguments;
  #chart: Chart | undefined;

  constructor(helm: Helm, asked: ChartArguments) {
    this.#helm = helm;
    this.#asked = asked;
  }

  /** What names the chart to Helm. */
  get args(): string[] {
    const { name, version, flags } = this.#asked;
    return this.#chart ? [this.#chart.path] : [name, ...flags, ...(version ? [VERSION_FLAG + version] : [])];
  }

  get fetched(): Chart | undefined {
    return this.#chart;
  }

  /** The version or range that is asked for. */
  get version(): string {
    return this.#asked.version;
  }

  /** Whether Helm has yet to download the chart, and will leave it in a cache of our choice. */
  get isRemote(): boolean {
    return !this.#chart && (this.#isRegistry || this.#asked.kind === 'Remote');
  }

  /** Asks for a range, or for the version of a chart that the range has led to. */
  ask(wanted: string): void {
    const version = this.#isRegistry && EXACT_VERSION.test(wanted) ? tagOf(wanted) : wanted;
    this.#asked = { ...this.#asked, version };
    this.#chart = undefined;
  }

  async fetch(): Promise<Chart> {
    return this.#chart ?? this.#download().catch((error: unknown) => this.#fail(error));
  }

  /** Fetches a remote chart by starting the very Helm that is to install it. */
  async fetchThrough(upgrade: string[]): Promise<Paused> {
    const folder = scratchFolder();
    const paused = await startPaused(this.#helm, upgrade, this.#cacheIn(folder)).catch((error: unknown) =>
      this.#fail(error),
    );
    try {
      await this.#open(archiveIn(folder));
      return paused;
    } catch (error) {
      await paused.cancel();
      throw error;
    }
  }

  get #isRegistry(): boolean {
    return this.#asked.kind === 'Registry';
  }

  #fail(error: unknown): never {
    if (!(error instanceof Failure)) throw error;
    if (error.cause instanceof Stalled) throw new Failure(`${error.message} of the download`, 'SourceUnavailable');
    const { message, reason } = inStep('fetch', error);
    throw new Failure(this.#isRegistry && NO_TAG_MATCHES.test(message) ? `${message}. ${TAG_RULE}` : message, reason);
  }

  async #download(): Promise<Chart> {
    const { kind, name } = this.#asked;
    const folder = scratchFolder();
    if (kind === 'Path') {
      if (statSync(name).isFile()) return this.#open(name, name);
      await during('render', this.#helm.read(['package', name, `--destination=${folder}`]));
      return this.#open(archiveIn(folder), name);
    }
    // `helm pull --repo` would send the login to whichever host the index names. `helm show` does not.
    if (this.isRemote) await this.#helm.read(['show', 'chart', ...this.args], { env: this.#cacheIn(folder) });
    else await this.#helm.read(['pull', ...this.args, `--destination=${folder}`]);
    return this.#open(archiveIn(folder));
  }

  #cacheIn(folder: string): Record<string, string> {
    return { [this.#helm.isVersion4 ? 'HELM_CONTENT_CACHE' : 'HELM_REPOSITORY_CACHE']: folder };
  }

  async #open(archive: string, localPath?: string): Promise<Chart> {
    const bytes = readFileSync(archive);
    const files = await filesIn(bytes).catch((error: Error) => {
      throw new Failure(`The chart's archive cannot be read: ${error.message}`, 'SourceUnavailable');
    });
    const { name, version } = metadataIn(files);
    if (!isAskedFor(version, this.version))
      throw new Failure(`Version ${this.version} was asked for, but the archive holds ${version}`, 'VersionMismatch');
    const digest = localPath ? undefined : createHash('sha256').update(bytes).digest('hex').slice(0, 32);
    return (this.#chart = { path: localPath ?? archive, name, version, digest, files });
  }
}

/** Helm 3 may leave a repository's index and its list of charts beside the archive. */
function archiveIn(folder: string): string {
  const archive = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .map((name) => join(folder, name))
    .find((path) => statSync(path).isFile() && !/-(index\.yaml|charts\.txt)$/.test(path));
  if (!archive) throw new Failure('This Helm keeps its downloads where the runner cannot find them', 'Unsupported');
  return archive;
}
