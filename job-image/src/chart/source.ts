/** The chart that a request names. It is downloaded once, so that every step sees the same archive. */
import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { chartArguments } from '../../../src/api/helm-arguments.js';
import type { ChartLocation } from '../../../src/api/runner.js';
import { EXACT_VERSION, tagOf } from '../../../src/api/version.js';
import { Stalled } from '../helm/watchdog.js';
import { Failure, inStep } from '../io/failure.js';
import { metadataIn, type ChartFiles } from './archive.js';
import { verifySignature } from './cosign.js';
import { archiveIn, cacheIn, findArchiveIn, packaged, unpacked } from './download.js';
import type { Chart, Means } from './means.js';
import type { Origin } from './origin.js';
import { valuesFilesIn, valuesFlags } from './values-files.js';
import { isAskedFor } from './versions.js';

const NO_TAG_MATCHES = /unable to locate any tags|could not locate a version matching/i;
const TAG_RULE =
  'Helm matches a range only against tags such as 1.2.3, so it does not see one that begins with "v". To use such a tag, set version to it';

export class Source {
  /** The chart of the revision that Helm compares with. */
  deployed: Origin | undefined;
  readonly #means: Means;
  #location: ChartLocation;
  #chart: (Chart & { valuesFlags: string[] }) | undefined;
  /** Where the Helm that is to install the chart keeps its download. */
  #cache: string | undefined;

  constructor(means: Means) {
    this.#means = means;
    this.#location = means.request.location;
  }

  /** What names the chart to Helm, with the values files that go below all others. */
  get args(): string[] {
    if (this.#chart) return [this.#chart.path, ...this.#chart.valuesFlags];
    return chartArguments(this.#location, { text: String, variable: (name) => this.#means.env[name] ?? '' });
  }

  get fetched(): Chart | undefined {
    return this.#chart;
  }

  /** Whether `fetch` would download nothing. */
  get isLocal(): boolean {
    return !!this.#chart || !!(this.#cache && findArchiveIn(this.#cache));
  }

  /** The version, range or Git ref that is asked for. */
  get version(): string {
    return this.#location.version ?? '';
  }

  /** Asks for a range, or for the very chart that the range has led to. */
  ask(wanted: string | Origin): void {
    const { kind } = this.#location;
    const text = typeof wanted === 'string' ? wanted : (kind === 'Git' && wanted.commit) || wanted.version;
    const version = kind === 'Registry' && EXACT_VERSION.test(text) ? tagOf(text) : text;
    [this.#location, this.#chart, this.#cache] = [{ ...this.#location, version }, undefined, undefined];
  }

  async fetch(): Promise<Chart> {
    const chart = (this.#chart ??= await this.#download().then(
      (each) => ({ ...each, valuesFlags: valuesFlags(this.#means.scratch, each.valuesFiles) }),
      (error: unknown) => this.fail(error),
    ));
    const planned = this.#means.request.approved?.chartDigest;
    if (planned && chart.digest !== planned)
      throw new Failure('The chart has changed since it was planned', 'PlanOutdated');
    return chart;
  }

  /**
   * Gets ready for the Helm that installs the chart, and returns its variables. That Helm downloads the chart itself,
   * which saves a process, unless the runner has to verify the archive or take values from it first.
   */
  async handOver(): Promise<NodeJS.ProcessEnv> {
    const { helm, request, scratch } = this.#means;
    const { keyring, cosignKeys } = this.#location.files;
    if (!this.#isRemote || keyring || cosignKeys || request.options.valuesFiles?.length) await this.fetch();
    return this.#chart ? {} : cacheIn(helm, (this.#cache = scratch.folder()));
  }

  /** Throws the error of a Helm that could not download the chart. */
  fail(error: unknown): never {
    if (!(error instanceof Failure)) throw error;
    if (error.cause instanceof Stalled) throw new Failure(`${error.message} of the download`, 'SourceUnavailable');
    const { message, reason } = inStep('fetch', error);
    const missesTags = this.#location.kind === 'Registry' && NO_TAG_MATCHES.test(message);
    throw new Failure(missesTags ? `${message}. ${TAG_RULE}` : message, reason);
  }

  get #isRemote(): boolean {
    return ['Repository', 'Registry', 'Archive'].includes(this.#location.kind);
  }

  async #download(): Promise<Chart> {
    const { helm, scratch } = this.#means;
    const { kind, chart, files } = this.#location;
    // Loaded late, with its YAML parser.
    if (kind === 'Git') return (await import('./git/chart.js')).chartFromGit(this.#means, this.version, this.deployed);
    if (kind === 'Path')
      return this.#chartOf(
        chart,
        await (statSync(chart).isFile() ? unpacked(readFileSync(chart)) : packaged(helm, chart)),
      );
    const cached = this.#cache && findArchiveIn(this.#cache);
    if (cached) return this.#open(cached);

    const folder = scratch.folder();
    if (files.cosignKeys) {
      const remarks: string[] = [];
      // With an empty cache, since Helm names the digest only of what it downloads.
      const options = { env: cacheIn(helm, scratch.folder()), onRemark: (line: string) => remarks.push(line) };
      const output = await helm.read(['pull', ...this.args, `--destination=${folder}`], options);
      await verifySignature(this.#means, files.cosignKeys, [...remarks, ...output.split('\n')]);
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
