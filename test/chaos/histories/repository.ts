import { mkdtemp, rm } from 'node:fs/promises';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import semver from 'semver';
import { GitRepository } from '../../support/git-repository.js';
import { archiveOf, filesOf } from './archive.js';
import type { Family } from './family.js';
import type { Owner } from './parts.js';

/** The repository of one chart, with an index and as Git. */
export class Repository {
  readonly published = new Set<string>();
  isDown = false;
  private git?: GitRepository;
  private readonly commits = new Map<string, string>();

  constructor(
    private readonly owner: Owner,
    readonly chart: string,
    private readonly family: Family,
  ) {}

  /** What Helm would resolve the range to. */
  newest(range: string): string | undefined {
    return semver.maxSatisfying([...this.published], range) ?? undefined;
  }

  archive(version: string) {
    return archiveOf(this.owner, this.chart, version, this.family[version]);
  }

  /** Gives each version a commit of its own, which only its tag leads to. */
  async commitAll() {
    this.git = await new GitRepository(await mkdtemp(join(tmpdir(), 'helm-controller-histories-'))).init();
    for (const [version, member] of Object.entries(this.family)) {
      const files = Object.entries(filesOf(this.owner, this.chart, version, member));
      await this.git.commit({
        [this.chart]: null,
        ...Object.fromEntries(files.map(([path, text]) => [`${this.chart}/${path}`, text])),
      });
      this.commits.set(version, await this.git.git('commit-tree', '-m', version, 'HEAD^{tree}'));
    }
  }

  async publish(version: string) {
    this.published.add(version);
    await this.git?.git('tag', version, this.commits.get(version));
  }

  async withdraw(version: string) {
    this.published.delete(version);
    await this.git?.git('tag', '--delete', version);
  }

  async destroy() {
    if (this.git) await rm(this.git.directory, { recursive: true });
  }

  answer(file: string, request: IncomingMessage, response: ServerResponse) {
    if (this.isDown) return response.writeHead(503).end();
    if (this.git) return this.git.answer(`/${file}`, request, response);
    const versions = [...this.published];
    const fileOf = (version: string) => `${this.chart}-${version}.tgz`;
    if (file === 'index.yaml') {
      const list = versions.map((version) => ({
        apiVersion: 'v2',
        name: this.chart,
        version,
        urls: [fileOf(version)],
      }));
      return response.end(JSON.stringify({ apiVersion: 'v1', entries: { [this.chart]: list } }));
    }
    const version = versions.find((each) => fileOf(each) === file);
    return version ? response.end(this.archive(version)) : response.writeHead(404).end();
  }
}
