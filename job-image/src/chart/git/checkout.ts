/** One commit of a repository, without its history, and those of its submodules that a chart turns out to need. */
import { mkdirSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { Failure } from '../../io/failure.js';
import type { Means } from '../means.js';
import { withAccess } from './access.js';
import { refsIn, resolve, tagOfCommit, tagsIn, type Refs } from './refs.js';
import { submoduleUrl, urlsIn } from './submodules.js';

const MIB = 2 ** 20;
/** For a repository and its submodules together. */
const LIMITS = { downloadMiB: 100, contentMiB: 500, files: 100_000, depth: 10 };
const POLL_MS = 50;
const NO_SUCH_COMMIT = /not our ref|couldn't find remote ref/;

type Git = (args: string[], signal?: AbortSignal) => Promise<string>;

interface Place {
  url: string;
  folder: string;
  /** How many repositories it is inside of. */
  depth: number;
}

export class Checkout {
  /** Git's own files are not in it, so no link can lead to them. */
  readonly folder: string;
  readonly #means: Means;
  readonly #used = { downloaded: 0, bytes: 0, files: 0 };
  /** By folder, those that have yet to be fetched. */
  readonly #submodules = new Map<string, () => Promise<void>>();

  constructor(means: Means) {
    this.#means = means;
    this.folder = realpathSync(means.scratch.folder());
  }

  async fetch(ref: string): Promise<{ commit: string; tag?: string }> {
    const { source, location } = this.#means.request;
    const place = { url: location.repo ?? '', folder: this.folder, depth: 0 };
    return this.#withGit(place, async (git, store) => {
      const refs = await refsFor(git, place.url, ref);
      const commit = await this.#checkOut(git, store, place, resolve(ref, refs).object);
      // The ref as the spec has it, also where a commit is asked for.
      return { commit, tag: tagOfCommit(commit, source.range ?? '', refs) };
    });
  }

  /** The commit of each tag. */
  tags(): Promise<Map<string, string>> {
    const url = this.#means.request.location.repo ?? '';
    return this.#withGit({ url, folder: this.folder, depth: 0 }, async (git) =>
      tagsIn(refsIn(await git(['ls-remote', '--tags', '--', url]))),
    );
  }

  /** Fetches the submodule at this path, if there is one. */
  async fill(folder: string): Promise<void> {
    const fetch = this.#submodules.get(folder);
    this.#submodules.delete(folder);
    await fetch?.().catch(({ message, reason }: Failure) => {
      throw new Failure(`The submodule ${relative(this.folder, folder)} cannot be fetched. ${message}`, reason);
    });
  }

  #withGit<T>({ url, folder }: Place, work: (git: Git, store: string) => Promise<T>): Promise<T> {
    const { programs, scratch } = this.#means;
    const store = scratch.folder();
    return withAccess(this.#means, url, async (env) => {
      const git: Git = (args, signal) =>
        programs
          .read('git', [`--git-dir=${store}`, `--work-tree=${folder}`, ...args], { env, signal })
          .catch(unreachable);
      await git(['init', '--quiet', '--template=']);
      return work(git, store);
    });
  }

  /** Returns the commit. The object may be a tag of it. */
  async #checkOut(git: Git, store: string, place: Place, object: string): Promise<string> {
    await this.#withinDownloadLimit(store, (signal) => fetch(git, place.url, object, signal));
    const commit = await git(['rev-parse', '--verify', '--quiet', `${object}^{commit}`]).then(
      (output) => output.trim(),
      () => Promise.reject(new Failure(`${object} is not a commit, nor a tag of one`, 'ChartNotFound')),
    );
    const entries = (await git(['ls-tree', '-r', '-z', '--long', commit]))
      .split('\0', LIMITS.files + 2)
      .filter(Boolean);
    this.#count(entries);
    await git(['read-tree', '--reset', '-u', commit]);

    for (const [, pinned = '', path = ''] of entries.flatMap((entry) => [
      ...entry.matchAll(/^160000 commit (\w+) .*?\t(.*)/gs),
    ])) {
      const folder = join(place.folder, path);
      mkdirSync(folder, { recursive: true });
      this.#submodules.set(folder, async () => {
        if (place.depth >= LIMITS.depth) throw tooLarge(`submodules are over ${LIMITS.depth} deep`);
        const list = ['config', '--no-includes', '--null', '--list', `--blob=${commit}:.gitmodules`];
        const written = urlsIn(await git(list).catch(() => '')).get(path);
        const inner = { url: submoduleUrl(written, place.url), folder, depth: place.depth + 1 };
        await this.#withGit(inner, (own, ownStore) => this.#checkOut(own, ownStore, inner, pinned));
      });
    }
    return commit;
  }

  async #withinDownloadLimit(store: string, download: (signal: AbortSignal) => Promise<void>): Promise<void> {
    const packs = join(store, 'objects/pack');
    const before = this.#used.downloaded;
    const stop = new AbortController();
    const measure = (): void => {
      const sizes = readdirSync(packs).map((name) => statSync(join(packs, name), { throwIfNoEntry: false })?.size ?? 0);
      this.#used.downloaded = before + sum(sizes);
      if (this.#used.downloaded > LIMITS.downloadMiB * MIB)
        stop.abort(tooLarge(`download is over ${LIMITS.downloadMiB} MiB`));
    };
    const timer = setInterval(measure, POLL_MS);
    await download(stop.signal).finally(() => clearInterval(timer));
    measure();
    stop.signal.throwIfAborted();
  }

  /** A small download can stand for a very large tree. */
  #count(entries: string[]): void {
    const used = this.#used;
    used.files += entries.length;
    // A submodule has no size.
    used.bytes += sum(entries.map((entry) => Number(/(\d+)\t/.exec(entry)?.[1]) || 0));
    if (used.files > LIMITS.files) throw tooLarge(`commit has over ${LIMITS.files} files`);
    if (used.bytes > LIMITS.contentMiB * MIB) throw tooLarge(`files take over ${LIMITS.contentMiB} MiB`);
  }
}

async function refsFor(git: Git, url: string, ref: string): Promise<Refs> {
  // A host may have a ref for every pull request.
  const isNamedInFull = ['', 'HEAD'].includes(ref) || ref.startsWith('refs/');
  return refsIn(
    await git(['ls-remote', ...(isNamedInFull ? ['--', url, ref || 'HEAD'] : ['--heads', '--tags', '--', url])]),
  );
}

async function fetch(git: Git, url: string, object: string, signal: AbortSignal): Promise<void> {
  const flags = ['fetch', '--quiet', '--no-tags', '--no-recurse-submodules'];
  await git([...flags, '--depth=1', '--', url, object], signal).catch(async (error: Failure) => {
    if (!error.message.includes('unadvertised object')) throw error;
    // A server that speaks only the old protocol, as a plain sshd does, gives an earlier commit only with the history.
    await git([...flags, '--', url, 'refs/heads/*:refs/heads/*', 'refs/tags/*:refs/tags/*'], signal);
    await git(['cat-file', '-e', object]).catch(() => {
      throw new Failure(`The repository has no commit ${object}`, 'ChartNotFound');
    });
  });
}

function unreachable({ message, reason }: Failure): never {
  const words = message.replace(/^(fatal|error): /gm, '').replace(/\s*\n\s*/g, ' ');
  if (reason) throw new Failure(words, reason);
  if (NO_SUCH_COMMIT.test(words)) throw new Failure(`The repository has no such commit: ${words}`, 'ChartNotFound');
  const login = /could not read (Username|Password)/.test(words)
    ? ' wants a login, or does not exist'
    : ' cannot be read';
  throw new Failure(`The Git repository${login}: ${words}`, 'SourceUnavailable');
}

function tooLarge(what: string): Failure {
  return new Failure(`The Git repository is too large: its ${what}`, 'SourceRefused');
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, each) => total + each, 0);
}
