/** The chart that an upgrade's arguments name. It is downloaded once, so that every step sees the same archive. */
import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { needs, type RunnerRequest } from '../../../src/api/runner.js';
import { EXACT_VERSION, tagOf } from '../../../src/api/version.js';
import { Failure, inStep } from '../failure.js';
import { VERSION_FLAG, type ChartArguments } from '../helm/arguments.js';
import { startPaused, type Paused } from '../helm/pause.js';
import type { Helm } from '../helm/process.js';
import { Stalled } from '../helm/watchdog.js';
import type { Programs } from '../io/programs.js';
import { scratchFolder } from '../io/scratch.js';
import { metadataIn, type ChartFiles } from './archive.js';
import { verifySignature } from './cosign.js';
import { archiveIn, cacheIn, packaged, unpacked } from './download.js';
import type { Origin } from './origin.js';
import { valuesFilesIn, valuesFlags } from './values-files.js';
import { isAskedFor } from './versions.js';

const NO_TAG_MATCHES = /unable to locate any tags|could not locate a version matching/i;
const TAG_RULE =
  'Helm matches a range only against tags such as 1.2.3, so it does not see one that begins with "v". To use such a tag, set version to it';

export interface Chart extends Origin {
  /** Where Helm finds it. */
  path: string;
  name: string;
  /** Of the archive, or of the files if it is from Git. A chart that was local from the start cannot change, and has none. */
  digest?: string;
  files: ChartFiles;
  /** The content of those that the spec names. */
  valuesFiles: Buffer[];
}

/** What it takes to fetch a chart. */
export interface Means {
  helm: Helm;
  programs: Programs;
  request: RunnerRequest;
}

export class Source {
  /** The chart of the revision that Helm compares with. */
  deployed: Origin | undefined;
  readonly #means: Means;
  #asked: ChartArguments;
  #chart: (Chart & { valuesFlags: string[] }) | undefined;

  constructor(means: Means, asked: ChartArguments) {
    this.#means = means;
    this.#asked = asked;
  }

  /** What names the chart to Helm, with the values files that go below all others. */
  get args(): string[] {
    const { name, version, flags } = this.#asked;
    if (this.#chart) return [this.#chart.path, ...this.#chart.valuesFlags];
    return [name, ...flags, ...(version ? [VERSION_FLAG + version] : [])];
  }

  get fetched(): Chart | undefined {
    return this.#chart;
  }

  /** The version, range or Git ref that is asked for. */
  get version(): string {
    return this.#asked.version;
  }

  /** Whether `fetchThrough` will do: Helm has yet to download the chart, and needs nothing done to it first. */
  get canFetchThrough(): boolean {
    const { request } = this.#means;
    return !this.#chart && this.#isRemote && !needs(request, 'cosign') && !needs(request, 'valuesFiles');
  }

  /** Asks for a range, or for the very chart that the range has led to. */
  ask(wanted: string | Origin): void {
    const { kind } = this.#asked;
    const text = typeof wanted === 'string' ? wanted : (kind === 'Git' && wanted.commit) || wanted.version;
    this.#asked = { ...this.#asked, version: kind === 'Registry' && EXACT_VERSION.test(text) ? tagOf(text) : text };
    this.#chart = undefined;
  }

  async fetch(): Promise<Chart> {
    return this.#chart ?? this.#keep(await this.#download().catch((error: unknown) => this.#fail(error)));
  }

  /** Fetches a remote chart by starting the very Helm that is to install it. */
  async fetchThrough(upgrade: string[]): Promise<Paused> {
    const { helm } = this.#means;
    const folder = scratchFolder();
    const paused = await startPaused(helm, upgrade, cacheIn(helm, folder)).catch((error: unknown) => this.#fail(error));
    try {
      this.#keep(await this.#open(archiveIn(folder)));
      return paused;
    } catch (error) {
      await paused.cancel();
      throw error;
    }
  }

  get #isRemote(): boolean {
    return this.#asked.kind === 'Registry' || this.#asked.kind === 'Remote';
  }

  #keep(chart: Chart): Chart {
    this.#chart = { ...chart, valuesFlags: valuesFlags(chart.valuesFiles) };
    return chart;
  }

  #fail(error: unknown): never {
    if (!(error instanceof Failure)) throw error;
    if (error.cause instanceof Stalled) throw new Failure(`${error.message} of the download`, 'SourceUnavailable');
    const { message, reason } = inStep('fetch', error);
    const missesTags = this.#asked.kind === 'Registry' && NO_TAG_MATCHES.test(message);
    throw new Failure(missesTags ? `${message}. ${TAG_RULE}` : message, reason);
  }

  async #download(): Promise<Chart> {
    const { helm, request } = this.#means;
    const { kind, name } = this.#asked;
    // Loaded late, with its YAML parser.
    if (kind === 'Git') return (await import('../git/chart.js')).chartFromGit(this.#means, this.#asked, this.deployed);
    if (kind === 'Path')
      return this.#chartOf(name, await (statSync(name).isFile() ? unpacked(readFileSync(name)) : packaged(helm, name)));

    const folder = scratchFolder();
    if (needs(request, 'cosign')) {
      const remarks: string[] = [];
      // With an empty cache, since Helm names the digest only of what it downloads.
      const options = { env: cacheIn(helm, scratchFolder()), onRemark: (line: string) => remarks.push(line) };
      const output = await helm.read(['pull', ...this.args, `--destination=${folder}`], options);
      await verifySignature(this.#means, this.#asked, [...remarks, ...output.split('\n')]);
    } else if (this.#isRemote) {
      // `helm pull --repo` would send the login to whichever host the index names. `helm show` does not.
      await helm.read(['show', 'chart', ...this.args], { env: cacheIn(helm, folder) });
    } else {
      await helm.read(['pull', ...this.args, `--destination=${folder}`]);
    }
    return this.#open(archiveIn(folder));
  }

  async #open(archive: string): Promise<Chart> {
    const bytes = readFileSync(archive);
    const digest = createHash('sha256').update(bytes).digest('hex').slice(0, 32);
    return { ...this.#chartOf(archive, await unpacked(bytes)), digest };
  }

  #chartOf(path: string, files: ChartFiles): Chart {
    const { name, version } = metadataIn(files);
    if (!isAskedFor(version, this.version))
      throw new Failure(`Version ${this.version} was asked for, but the archive holds ${version}`, 'VersionMismatch');
    return { path, name, version, files, valuesFiles: valuesFilesIn(files, this.#means.request.options.valuesFiles) };
  }
}
