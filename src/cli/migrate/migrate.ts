/** Runs one step of `import --write`, and reports it. */
import { join, relative } from 'node:path';
import type { Terminal } from '../command-line/terminal.js';
import type { Remark } from '../import/draft.js';
import { groupBy } from './collections.js';
import { isPlaceholder } from './handover.js';
import { Builds } from './kustomize/builds.js';
import { addFluxBuilds } from './kustomize/flux-builds.js';
import { planMigration } from './plan.js';
import { progressTo } from './progress.js';
import { Changes } from './repository/changes.js';
import { Repository } from './repository/repository.js';
import { unlistDeletedFiles } from './rewrite/overlays.js';
import { removeScaffolding } from './rewrite/scaffolding.js';

export function migrate(path: string, { isFinishing }: { isFinishing: boolean }, terminal: Terminal): void {
  const { print, note, setExitCode } = terminal;
  const progress = progressTo(note);
  const repository = new Repository(path, (done, total) => progress('Reading files', done, total));
  const changes = new Changes(repository);
  const placeholders = repository.manifests.filter(
    ({ file, content }) => isPlaceholder(content) && repository.isInPath(file),
  );

  if (isFinishing) {
    for (const placeholder of placeholders) changes.replace(placeholder, '');
    const builds = new Builds(repository, (manifest) => changes.isRemoved(manifest));
    addFluxBuilds(repository, builds);
    const patches = removeScaffolding({ repository, builds }, changes);
    unlistDeletedFiles({ repository, builds }, changes);
    if (changes.write() === 0) return print('No suspended HelmRelease is left to remove, so nothing was changed.');
    const tidied = patches > 0 ? `, and tidied ${patches} ${patches === 1 ? 'patch' : 'patches'}` : '';
    print(`Step 2 of 2: removed ${counted(placeholders.length, 'suspended HelmRelease')}${tidied}.`);
    return print('Push this only after Flux has applied step 1 in every cluster, or Flux will uninstall the releases.');
  }

  const { migrated, left, sources, accounts } = planMigration(repository, changes, progress);
  const files = changes.write();
  for (const line of summaryOf(changes.remarks, repository.top)) note(line);
  const hasLoss = changes.remarks.some(({ kind }) => kind === 'Loss');
  if (hasLoss) setExitCode(1);
  if (migrated === 0)
    print(`${whyNone(hasLoss, placeholders.length > 0)}${files === 0 ? ', so nothing was changed' : ''}.`);
  else
    print(
      `Step 1 of 2: migrated ${counted(migrated, 'release')}, removed ${counted(sources, 'source')} and added ${counted(accounts, 'account')}, in ${counted(files, 'file')}.`,
    );
  if (left > 0) print(`Left ${counted(left, 'HelmRelease')} with Flux.`);
  if (migrated + placeholders.length > 0) print(nextSteps(path));
}

function whyNone(hasLoss: boolean, hasMigrated: boolean): string {
  if (hasLoss) return hasMigrated ? 'No further release can be migrated' : 'No release can be migrated';
  return hasMigrated ? 'All releases are migrated already' : 'There is no HelmRelease to migrate';
}

function nextSteps(path: string): string {
  return `Each HelmRelease stays beside its HelmChart, suspended, so that Flux's prune uninstalls nothing.
Install this controller, follow the warnings, and push this step while Flux is upgrading no release.
Once "flux get helmreleases -A" shows them suspended in every cluster, make step 2 a commit of its own:
  kubectl helmchart import -f ${path} --write --finish`;
}

/** Names each place of a loss. A warning that holds in many places is printed once, with a count. */
function summaryOf(remarks: Remark[], top: string): string[] {
  const groups = [...groupBy(remarks, ({ kind, text }) => `${kind === 'Loss' ? 'not ported' : 'warning'}: ${text}`)];
  return groups
    .sort(([a], [b]) => Number(b.startsWith('warning')) - Number(a.startsWith('warning')))
    .map(([text, same]) => {
      const [first, ...others] = new Set(same.map(({ place }) => relative('.', join(top, place))));
      if (others.length === 0) return `${first}: ${text}`;
      const places = text.startsWith('warning') ? [] : others.map((place) => `  also in ${place}`);
      return [`${first} and ${others.length} more: ${text}`, ...places].join('\n');
    });
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
