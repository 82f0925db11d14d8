/** The chart that a request names. It is downloaded once, so that every step sees the same archive. */
import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { chartArguments } from '../../../src/api/runner/helm-arguments.js';
import type { ChartLocation } from '../../../src/api/runner/request.js';
import { Stalled } from '../helm/watchdog.js';
import { Failure, inStep } from '../io/failure.js';
import { metadataIn, type ChartFiles } from './archive.js';
import { verifySignature } from './cosign.js';
import { archiveIn, cacheIn, findArchiveIn, packaged, unpacked } from './download.js';
import { spellingOf, type Chart, type Means } from './means.js';
import type { Origin } from './origin.js';
import { resolved } from './resolve.js';
import { valuesFilesIn, valuesFlags } from './values-files.js';
import { isAskedFor } from './versions.js';

export class Source {
  /** The chart of the revision that Helm compares with. */
  deployed: Origin | undefined;
  readonly #means: Means;
  #location: ChartLocation;
  /** The same, with its range resolved. */
  #exact: ChartLocation | undefined;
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
    return chartArguments(this.#exact ?? this.#location, spellingOf(this.#means));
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
    const version = typeof wanted === 'string' ? wanted : (kind === 'Git' && wanted.commit) || wanted.version;
    this.#location = { ...this.#location, version };
    this.#exact = this.#chart = this.#cache = undefined;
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
    else await this.#resolve().catch((error: unknown) => this.fail(error));
    return this.#chart ? {} : cacheIn(helm, (this.#cache = scratch.folder()));
  }

  /** Throws the error of a Helm that could not download the chart. */
  fail(error: unknown): never {
    if (!(error instanceof Failure)) throw error;
    if (error.cause instanceof Stalled) throw new Failure(`${error.message} of the download`, 'SourceUnavailable');
    const { message, reason } = inStep('fetch', error);
    const { approved, chart, source } = this.#means.request;
    const isPinned = !approved && source.range !== undefined && this.version !== source.range;
    if (reason !== 'ChartNotFound' || !isPinned) throw new Failure(message, reason);
    const pin =
      this.#location.kind === 'Git' ? `commit ${this.version}, as after a force-push` : `version ${this.version}`;
    const command = `kubectl helmchart run ${chart.name} -n ${chart.namespace} --latest`;
    throw new Failure(
      `The source no longer has the deployed ${pin}. To move on to its newest, run \`${command}\``,
      reason,
    );
  }

  async #resolve(): Promise<void> {
    this.#exact ??= await resolved(this.#means, this.#location);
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

    await this.#resolve();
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
    const asked = this.#exact?.version ?? this.version;
    if (!isAskedFor(version, asked))
      throw new Failure(`Version ${asked} was asked for, but the archive holds ${version}`, 'VersionMismatch');
    return { path, name, version, files, valuesFiles: valuesFilesIn(files, this.#means.request.options.valuesFiles) };
  }
}
