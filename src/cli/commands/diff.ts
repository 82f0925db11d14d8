import { Option, type CommandUnknownOpts } from '@commander-js/extra-typings';
import { sizeOf } from '../../api/status/changes.js';
import { readPlanDiff } from '../charts/job-log.js';
import { getChart } from '../charts/lookup.js';
import { pendingPlan, phaseOf, whyNoPlan } from '../charts/phase.js';
import { changesInRevision } from '../charts/revisions.js';
import { baseCommand } from '../command-line/base-command.js';
import { collect, FILENAME_HELP, parseChartName, parseRevision, variablesOption } from '../command-line/options.js';
import type { Terminal } from '../command-line/terminal.js';
import { locateChart, namespaceOrDefault, openConnection, type ConnectionOptions } from '../connection.js';
import { readManifests } from '../manifests/load.js';
import { errorLine } from '../output/errors.js';
import { revisionHeadline } from '../output/history.js';
import { previewMarkdown } from '../output/markdown.js';
import { listChanges, paintDiff, planFooter } from '../output/plan.js';
import { changes, previewJson, previewText } from '../output/previews.js';
import { json, plain } from '../output/text.js';
import { previewManifests } from '../preview/diff.js';

const CHANGES_CODE = 1;
export const DIFF_ERROR_CODE = 2;

interface DiffOptions extends ConnectionOptions {
  base?: string[];
  variables?: string;
  output?: 'json' | 'markdown';
}

export function diffCommand(terminal: Terminal): CommandUnknownOpts {
  return baseCommand('diff')
    .summary('Show what the pending plan or the manifests in -f would change, or what a revision did')
    .description(
      `With a NAME, it prints the plan that waits for approval. With --revision, it prints what that revision changed.
With -f, it makes the plans that those manifests would get, with the helm on PATH, and writes nothing.
There, -o markdown gives a comment for a pull request.
Exits 0 if nothing would change, 1 if something would, and 2 on an error.`,
    )
    .argument('[NAME]', 'The HelmChart', parseChartName)
    .option('-f, --filename <PATH>', FILENAME_HELP, collect)
    .option('--base <PATH>', 'The manifests before the change, to show what it removes. It may be repeated.', collect)
    .option('--revision <N>', "One of the release's revisions", parseRevision)
    .addOption(variablesOption)
    .addOption(new Option('-o, --output <FORMAT>', 'The output format').choices(['json', 'markdown']))
    .action((name, options) => {
      if (options.revision && !name) throw new Error('--revision goes only with a NAME');
      if (options.filename && !name) return diffManifests(options.filename, options, terminal);
      if (options.filename || !name) throw new Error('diff takes either a NAME or -f');
      if (options.output === 'markdown' || options.variables || options.base)
        throw new Error('-o markdown, --base and --variables go only with -f');
      return options.revision
        ? diffRevision(name, options.revision, options, terminal)
        : diffPendingPlan(name, options, terminal);
    });
}

async function diffManifests(paths: string[], options: DiffOptions, terminal: Terminal): Promise<void> {
  const { screen, print, note, warn, setExitCode } = terminal;
  const manifests = await readManifests(paths, namespaceOrDefault(options));
  if (paths.includes('-') && options.base?.includes('-')) throw new Error('only one of -f and --base can read stdin');
  const base = options.base && (await readManifests(options.base, namespaceOrDefault(options)));
  const { cluster } = openConnection(options);
  const result = await previewManifests(manifests, cluster, {
    base,
    variablesKey: options.variables,
    onProgress: note,
    warn,
  });

  if (options.output === 'json') print(previewJson(result));
  else print(options.output === 'markdown' ? previewMarkdown(result) : previewText(result, screen.paint));
  const { previews } = result;
  for (const { name, error } of previews) if (error) note(plain(`error: ${name}: ${error}`));
  if (previews.some(({ error }) => error)) setExitCode(DIFF_ERROR_CODE);
  else if (previews.some(changes)) setExitCode(CHANGES_CODE);
}

async function diffPendingPlan(name: string, options: DiffOptions, terminal: Terminal): Promise<void> {
  const { screen, print, note, warn, setExitCode } = terminal;
  const { cluster, ref } = locateChart(name, options);
  const chart = await getChart(cluster, ref);
  const plan = pendingPlan(chart);
  if (!plan) {
    // Exit code 0 says that nothing would change, which is known only once the spec is deployed.
    if (phaseOf(chart).phase !== 'Ready') throw new Error(whyNoPlan(chart));
    if (options.output) print(json(null));
    return note(whyNoPlan(chart));
  }

  const lines = await readPlanDiff(cluster, chart, plan).catch((error: unknown) => {
    warn(`only the objects are listed, without their diff: ${errorLine(error)}`);
  });
  if (options.output) {
    print(json({ ...plan, diff: lines?.join('\n') }));
  } else {
    const text = lines?.length ? paintDiff(lines, screen.paint) : listChanges(plan, screen.paint);
    if (text) print(text);
    note(`\n${planFooter(name, plan, connectionFlags(options))}`);
  }
  if (sizeOf(plan) > 0) setExitCode(CHANGES_CODE);
}

async function diffRevision(name: string, revision: number, options: DiffOptions, terminal: Terminal): Promise<void> {
  const { screen, print, note, setExitCode } = terminal;
  const { cluster, ref } = locateChart(name, options);
  const found = await changesInRevision(cluster, await getChart(cluster, ref), revision);
  const { diffs, ...summary } = found;
  const diff = diffs.map(({ text }) => text).join('\n');
  if (options.output) print(json({ ...summary, diff }));
  else {
    if (diff) print(paintDiff(plain(diff).split('\n'), screen.paint));
    note(revisionHeadline(found));
  }
  if (diffs.length > 0) setExitCode(CHANGES_CODE);
}

/** Returns the flags with which another command reaches the same cluster and namespace. */
function connectionFlags({ namespace, context, kubeconfig }: ConnectionOptions): string[] {
  const flags = { '-n': namespace, '--context': context?.at(-1), '--kubeconfig': kubeconfig };
  return Object.entries(flags).flatMap(([flag, value]) => (value ? `${flag} ${value}` : []));
}
