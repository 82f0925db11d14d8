/** Which versions of the chart the controller may deploy next. Where two answers are defensible, both are allowed. */
import semver from 'semver';
import type { Repository } from './repository.js';

export class Versions {
  /** Those that the range has meant since the chart was last Ready. */
  private possible = new Set<string>();
  /** Whether the range may be resolved again, because the last attempt to settle on a version did not get through. */
  private isOpen = true;
  /** The version that the range settled on, below which it must not go. */
  floor?: string;

  constructor(
    private readonly repository: Repository,
    private readonly range: () => string,
  ) {}

  get isSettled() {
    return !this.isOpen;
  }

  settle(version: string) {
    this.possible = new Set([version]);
    this.isOpen = false;
    this.floor = version;
  }

  /** For a change that leaves the range alone, such as an edit of a value or a restore. */
  kept() {
    const range = this.range();
    if (semver.valid(range)) return [range];
    const newest = this.repository.newest(range);
    if (this.isOpen && newest) this.possible.add(newest);
    return [...this.possible].filter((each) => semver.satisfies(each, range) && semver.gte(each, this.floor ?? each));
  }

  /** For an edit of `version` or the `run` annotation. An edit that undoes one which never landed may change nothing. */
  resolved() {
    const wasSettled = this.isSettled;
    this.forget();
    const kept = this.kept();
    const range = this.range();
    return wasSettled && !semver.valid(range) ? kept.filter((each) => each === this.repository.newest(range)) : kept;
  }

  /** The version that a check would find, if that is higher than the one settled on. */
  newer() {
    const newest = this.repository.newest(this.range());
    return newest && this.floor && semver.gt(newest, this.floor) ? newest : undefined;
  }

  /** The range may now mean a higher version, or any of these. */
  open(...versions: (string | undefined)[]) {
    this.isOpen = true;
    for (const version of versions) if (version) this.possible.add(version);
  }

  /** Like `open`, and it may mean a lower version too. */
  forget(...versions: (string | undefined)[]) {
    this.floor = undefined;
    this.open(...versions);
  }
}
