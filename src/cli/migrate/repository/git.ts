/** Asks Git which files a repository has, and whether it could undo a change to them. */
import { spawnSync } from 'node:child_process';
import { lstatSync } from 'node:fs';
import { join } from 'node:path';

/** Returns the top of the work tree that holds a folder. */
export function workTreeOf(folder: string): string {
  const { stdout, stderr, status, error } = spawnSync('git', ['rev-parse', '--show-toplevel'], { cwd: folder });
  if (error) throw new Error(`--write needs Git, so that you can undo it: ${error.message}`);
  if (status !== 0) throw new Error(`--write changes only files that Git can restore: ${String(stderr).trim()}`);
  return String(stdout).replace(/\n$/, '');
}

/** Lists the files that are tracked, or could be. */
export function listFiles(top: string): string[] {
  return [...new Set(git(top, ['ls-files', '-z', '--cached', '--others', '--exclude-standard']))].sort();
}

/** Returns a sentence for each file whose change or creation Git could not undo, or would not notice. */
export function whyNotUndoable(top: string, changed: string[], created: string[]): string[] {
  // Any other letter than H marks a file whose edits Git overlooks, or a conflict.
  const tracked = new Set(git(top, ['ls-files', '-z', '-v']).flatMap((line) => /^H (.*)/s.exec(line)?.[1] ?? []));
  const status = git(top, ['--no-optional-locks', 'status', '-z', '--porcelain', '--no-renames', '-uno']);
  const modified = new Set(status.map((line) => line.slice('XY '.length)));
  const ignored = created.length > 0 ? git(top, ['check-ignore', '-z', '--stdin'], created.join('\0')) : [];
  const exists = (file: string): boolean => !!lstatSync(join(top, file), { throwIfNoEntry: false });
  return [
    ...changed.filter((file) => !tracked.has(file)).map((file) => `Git does not track changes to ${file}.`),
    ...changed.filter((file) => modified.has(file)).map((file) => `${file} has changes that are not committed.`),
    ...ignored.map((file) => `Git would ignore the new file ${file}.`),
    ...created.filter(exists).map((file) => `${file} exists already.`),
  ];
}

function git(cwd: string, args: string[], input?: string): string[] {
  const { stdout, stderr, status } = spawnSync('git', args, { cwd, input, encoding: 'utf8', maxBuffer: Infinity });
  // check-ignore exits with 1 if no file is ignored.
  if (status !== 0 && status !== 1) throw new Error(`git failed: ${stderr.trim()}`);
  return stdout.split('\0').filter(Boolean);
}
