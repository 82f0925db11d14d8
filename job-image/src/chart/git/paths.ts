/** Helm follows links. One that left the checkout could put the Job's own token or Secrets into the release. */
import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { relative, resolve, sep } from 'node:path';
import { Failure } from '../../io/failure.js';

/** Links to folders multiply what Helm reads. */
const MAX_ENTRIES = 100_000;

export interface Boundary {
  /** With no link in it. */
  folder: string;
  name: 'repository' | 'chart';
}

/** Where the path really is, or undefined if nothing is there. Throws if that is outside. `what` names it in errors. */
export function within({ folder, name }: Boundary, path: string, what: string): string | undefined {
  const real = existsSync(path) ? realpathSync(path) : undefined;
  if (!isInside(folder, real ?? resolve(path))) throw new Failure(`${what} leads out of the ${name}`, 'SourceRefused');
  return real;
}

/** Throws unless all that can be reached from the chart's folder is in the repository. */
export function checkLinks(repository: Boundary, chart: string): void {
  let entries = 0;
  const visit = (folder: string, above: string[]): void => {
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      const path = resolve(folder, entry.name);
      const link = `The link ${relative(repository.folder, path)}`;
      const real = entry.isSymbolicLink() ? within(repository, path, link) : path;
      if (!real) throw new Failure(`${link} leads to nothing in the repository`, 'SourceRefused');
      if (above.includes(real)) throw new Failure(`${link} leads in a circle`, 'SourceRefused');
      if (++entries > MAX_ENTRIES) throw new Failure(`The chart has over ${MAX_ENTRIES} files`, 'SourceRefused');
      if (statSync(real).isDirectory()) visit(real, [...above, real]);
    }
  };
  visit(chart, [chart]);
}

function isInside(folder: string, path: string): boolean {
  return `${path}${sep}`.startsWith(`${folder}${sep}`);
}
