import { setFlagsFromString } from 'node:v8';
import { Option, type CommandUnknownOpts } from '@commander-js/extra-typings';
import { readYaml } from '../../api/syntax/yaml.js';
import { baseCommand } from '../command-line/base-command.js';
import { collect, FILENAME_HELP, jsonOption, parseNonEmpty } from '../command-line/options.js';
import type { Terminal } from '../command-line/terminal.js';
import { openConnection, type ConnectionOptions } from '../connection.js';
import { readLive } from '../import/live.js';
import { port, TOOLS, type Tool } from '../import/port.js';
import { helmChartFor, readRelease, warningsFor } from '../import/release.js';
import { readInput, type Input } from '../input/files.js';
import { migrate } from '../migrate/migrate.js';
import { json } from '../output/text.js';
import { toYaml } from '../output/yaml.js';

interface ImportOptions extends ConnectionOptions {
  filename?: string[];
  from?: Tool;
  allNamespaces?: boolean;
  repo?: string;
  output?: 'json';
}

export function importCommand(terminal: Terminal): CommandUnknownOpts {
  return baseCommand('import')
    .summary("Print HelmCharts for Flux's, Argo CD's or k3s's releases, or for one of Helm's")
    .description(
      `With -f, it reads files or folders. With --from alone, it reads the cluster.
It exits 1 if anything does not port, and names that on stderr and in a comment.
With a RELEASE and --repo, it prints the deployed revision's chart version and values, which may hold secrets.
Nothing is changed until you apply the result.
With --write, it migrates the files of a Flux repository instead, and leaves each HelmRelease suspended.
Once Flux has applied that commit, --write --finish removes those HelmReleases.`,
    )
    .argument('[RELEASE]', 'A release of Helm', parseNonEmpty)
    .option('-f, --filename <PATH>', FILENAME_HELP, collect)
    .addOption(
      new Option('--write', "Replace Flux's HelmReleases in their own files").conflicts([
        'output',
        'allNamespaces',
        'repo',
      ]),
    )
    .option('--finish', 'With --write, remove the suspended HelmReleases that it left')
    .addOption(new Option('--from <TOOL>', 'The tool whose releases to import').choices(TOOLS))
    .option('-A, --all-namespaces', 'Look in every namespace')
    .option('--repo <URL>', "The chart's repository: https://... or oci://...")
    .addOption(jsonOption)
    .action((release, options) => {
      const isFromTool = !!options.filename || !!options.from;
      if (isFromTool === !!release) throw new Error('import takes either a RELEASE, or -f or --from');
      if (isFromTool && options.repo) throw new Error('--repo goes only with a RELEASE');
      if (options.allNamespaces && (options.filename || !isFromTool))
        throw new Error('-A goes only with --from, and no -f');
      if (options.finish && !options.write) throw new Error('--finish goes only with --write');
      if (options.write) {
        const [path, ...others] = options.filename ?? [];
        if (!path || path === '-' || others.length > 0) throw new Error('--write takes one file or folder, with -f');
        if (options.from && options.from !== 'flux') throw new Error("--write migrates only Flux's releases");
        // V8 would let the heap grow to four times what a large repository needs.
        setFlagsFromString('--heap-growing-percent=20');
        return migrate(path, { isFinishing: !!options.finish }, terminal);
      }
      return release ? importFromHelm(release, options, terminal) : importFromTool(options, terminal);
    });
}

/** Reads the files, or else the cluster. The result has a `namespace` if only that one was searched. */
async function readToolObjects(options: ImportOptions): Promise<Input & { namespace?: string }> {
  if (options.filename) return readInput(options.filename);
  const { cluster, namespace: selected } = openConnection(options);
  const namespace = options.allNamespaces ? '' : selected;
  return { documents: await readLive(cluster, options.from ?? 'flux', namespace), unread: [], namespace };
}

async function importFromTool(options: ImportOptions, { print, note, setExitCode }: Terminal): Promise<void> {
  const { documents, unread, namespace } = await readToolObjects(options);
  const results = port(documents, options.from ? [options.from] : TOOLS);

  const texts = results.flatMap(({ draft }) => draft ?? []);
  if (options.output) print(json({ apiVersion: 'v1', kind: 'List', items: texts.map(readYaml) }));
  // Only the last line break is removed, because those before it may belong to the values.
  else if (texts.length > 0) print(texts.join('---\n').replace(/\n$/, ''));

  for (const { file, cause } of unread) note(`${file}: not ported: the file cannot be read: ${cause}`);
  for (const { subject, remarks } of results) {
    for (const { kind, place, text } of remarks) {
      const where = options.filename ? [place, subject] : [place.replace(/:\d+$/, '')];
      note([...where, kind === 'Loss' ? 'not ported' : 'warning', text].filter(Boolean).join(': '));
    }
  }
  const lossy = results.filter(({ remarks }) => remarks.some(({ kind }) => kind === 'Loss'));
  const skipped = lossy.filter(({ draft }) => !draft).length + unread.length;
  if (texts.length + skipped === 0)
    throw new Error(`found no release${namespace ? ` in ${namespace}: try -n or -A` : ''}`);
  const partial = lossy.filter(({ draft }) => draft).length;
  note(
    `Imported ${texts.length}${partial ? `, of which ${partial} only in part` : ''}${skipped ? `, and left out ${skipped}` : ''}.`,
  );
  if (partial + skipped > 0) setExitCode(1);
}

async function importFromHelm(name: string, options: ImportOptions, { print, warn }: Terminal): Promise<void> {
  if (!options.repo) throw new Error('Helm does not store where a chart came from: pass --repo URL');
  if (!/^[a-z][a-z0-9+]*:\/\/./.test(options.repo))
    throw new Error('--repo must be a URL, not a name: "helm repo list" has the URLs');
  if (!/^[a-z0-9]([a-z0-9.-]{0,51}[a-z0-9])?$/.test(name)) throw new Error(`"${name}" is not the name of a release`);

  const { cluster, namespace } = openConnection(options);
  const { release, newest } = await readRelease(cluster, { namespace, name });
  const chart = helmChartFor(release, options.repo);
  print(options.output ? json(chart) : toYaml(chart).replace(/\n$/, ''));
  for (const warning of warningsFor(release, newest)) warn(warning);
}
