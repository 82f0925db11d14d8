import type { ServerResponse } from 'node:http';
import semver from 'semver';
import { archiveOf, type Owner } from './archive.js';
import type { Family } from './family.js';

/** The repository of one chart. */
export class Repository {
  readonly published = new Set<string>();
  isDown = false;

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

  answer(file: string, response: ServerResponse) {
    if (this.isDown) return response.writeHead(503).end();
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
