/** Helm follows links. One that left the checkout could put the Job's own token or Secrets into the release. */
import { lstatSync, readdirSync, readFileSync, readlinkSync, statSync, type Stats } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { Failure } from '../../io/failure.js';
import type { Checkout } from './checkout.js';

/** Links to folders multiply what Helm reads. */
const MAX_ENTRIES = 100_000;
/** As in Linux. */
const MAX_LINKS = 40;
const LFS_POINTER = 'version https://git-lfs.github.com/spec/';

/**
 * Where a path from a folder really leads, or undefined if nothing is there. It fetches each submodule on the way, and
 * throws at the first step out of the repository. `what` names the path in errors.
 */
export async function reach(checkout: Checkout, from: string, path: string, what: string): Promise<string | undefined> {
  const steps = path.split('/');
  let [real, links, isAbsolute] = [from, 0, path.startsWith('/')];
  for (let step = steps.shift(); step !== undefined; step = steps.shift()) {
    if (isAbsolute || (step === '..' && real === checkout.folder))
      throw new Failure(`${what} leads out of the repository`, 'SourceRefused');
    real = join(real, step);
    await checkout.fill(real);
    const stats = statOf(real);
    if (!stats) return undefined;
    if (!stats.isSymbolicLink()) continue;
    if (++links > MAX_LINKS) throw new Failure(`${what} leads in a circle`, 'SourceRefused');
    const target = readlinkSync(real);
    steps.unshift(...target.split('/'));
    [real, isAbsolute] = [dirname(real), target.startsWith('/')];
  }
  return real;
}

/** Fetches all that can be reached from the chart's folder, and throws unless that is in the repository. */
export async function completeChart(checkout: Checkout, chart: string): Promise<void> {
  let entries = 0;
  const visit = async (folder: string, above: string[]): Promise<void> => {
    for (const name of readdirSync(folder)) {
      const link = `The link ${relative(checkout.folder, join(folder, name))}`;
      const real = await reach(checkout, folder, name, link);
      if (!real) throw new Failure(`${link} leads to nothing in the repository`, 'SourceRefused');
      if (above.includes(real)) throw new Failure(`${link} leads in a circle`, 'SourceRefused');
      if (++entries > MAX_ENTRIES) throw new Failure(`The chart has over ${MAX_ENTRIES} files`, 'SourceRefused');
      if (statSync(real).isDirectory()) await visit(real, [...above, real]);
      // Helm would only say that it is no archive.
      else if (/\/charts\/[^/]+\.tgz$/.test(real)) checkNotInLfs(relative(checkout.folder, real), readFileSync(real));
    }
  };
  await visit(chart, [chart]);
}

export function checkNotInLfs(name: string, content: Buffer): void {
  if (content.toString('utf8', 0, LFS_POINTER.length) !== LFS_POINTER) return;
  const remedy = 'Commit the file itself, or name it in .helmignore if the chart does not need it';
  throw new Failure(`${name} is in Git LFS, which is not fetched. ${remedy}`, 'SourceRefused');
}

/** Also undefined for a path that goes on below a file. */
function statOf(path: string): Stats | undefined {
  try {
    return lstatSync(path);
  } catch {
    return undefined;
  }
}
