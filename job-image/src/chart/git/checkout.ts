/** Fetches one commit of a repository, without its history, and checks it out. */
import { readdirSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Means } from '../means.js';
import { Failure } from '../../io/failure.js';
import { withAccess } from './access.js';
import { refsIn, resolve, tagOfCommit } from './refs.js';

const MIB = 2 ** 20;
const LIMITS = { downloadMiB: 100, contentMiB: 500, files: 100_000 };
const POLL_MS = 50;
const NO_SUCH_COMMIT = /not our ref|couldn't find remote ref/;

export interface Checkout {
  /** Git's own files are not in it, so no link can lead to them. */
  folder: string;
  commit: string;
  tag?: string;
}

type Git = (args: string[], signal?: AbortSignal) => Promise<string>;

export function checkOut(means: Means, ref: string): Promise<Checkout> {
  const { programs, request, scratch } = means;
  // The ref as the spec has it, also where a commit is asked for.
  const { range = '' } = request.source;
  const { repo: url = '' } = request.location;
  const [store, folder] = [scratch.folder(), realpathSync(scratch.folder())];
  return withAccess(means, async (env) => {
    const git: Git = (args, signal) =>
      programs
        .read('git', [`--git-dir=${store}`, `--work-tree=${folder}`, ...args], { env, signal })
        .catch(unreachable);
    await git(['init', '--quiet', '--template=']);

    // A host may have a ref for every pull request.
    const isNamedInFull = ['', 'HEAD'].includes(ref) || ref.startsWith('refs/');
    const kinds = isNamedInFull ? ['--', url, ref || 'HEAD'] : ['--heads', '--tags', '--', url];
    const refs = refsIn(await git(['ls-remote', ...kinds]));
    const { object, commit } = resolve(ref, refs);

    await withinDownloadLimit(store, (signal) => fetch(git, url, object, signal));
    checkContent(await git(['ls-tree', '-r', '-z', '--format=%(objectsize)', commit]));
    await git(['read-tree', '--reset', '-u', commit]);
    return { folder, commit, tag: tagOfCommit(commit, range, refs) };
  });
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

async function withinDownloadLimit(store: string, download: (signal: AbortSignal) => Promise<void>): Promise<void> {
  const packs = join(store, 'objects/pack');
  const stop = new AbortController();
  const measure = (): void => {
    const sizes = readdirSync(packs).map((name) => statSync(join(packs, name), { throwIfNoEntry: false })?.size ?? 0);
    if (sum(sizes) > LIMITS.downloadMiB * MIB) stop.abort(tooLarge(`download is over ${LIMITS.downloadMiB} MiB`));
  };
  const timer = setInterval(measure, POLL_MS);
  await download(stop.signal).finally(() => clearInterval(timer));
  measure();
  stop.signal.throwIfAborted();
}

/** A small download can stand for a very large tree. */
function checkContent(listing: string): void {
  const sizes = listing.split('\0', LIMITS.files + 2).filter(Boolean);
  if (sizes.length > LIMITS.files) throw tooLarge(`commit has over ${LIMITS.files} files`);
  // A submodule has no size.
  if (sum(sizes.map((size) => Number(size) || 0)) > LIMITS.contentMiB * MIB)
    throw tooLarge(`files take over ${LIMITS.contentMiB} MiB`);
}

function tooLarge(what: string): Failure {
  return new Failure(`The Git repository is too large: its ${what}`, 'SourceRefused');
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, each) => total + each, 0);
}
