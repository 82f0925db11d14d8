import { readYaml } from '../../api/yaml.js';
import type { Command, Invocation } from '../command-line/options.js';
import { readLive } from '../import/live.js';
import { port, TOOLS } from '../import/port.js';
import { helmChartFor, readRelease, warningsFor } from '../import/release.js';
import { readInput, type Input } from '../input/files.js';
import { json } from '../output/text.js';
import { toYaml } from '../output/yaml.js';

export const importRelease: Command = {
  name: 'import',
  args: ['[RELEASE]'],
  flags: ['filename', 'from', 'all-namespaces', 'repo', 'output'],
  summary: "Print HelmCharts for Flux's, Argo CD's or k3s's releases, or for one of Helm's",
  details: `With -f, it reads files or folders. With --from alone, it reads the cluster.
It exits 1 if anything does not port, and names that on stderr and in a comment.
With a RELEASE and --repo, it prints the deployed revision's chart version and values, which may hold secrets.
Nothing is changed until you apply the result.`,

  run(invocation) {
    const { args, flags } = invocation;
    const isOfTool = !!flags.filename || flags.from !== undefined;
    if (isOfTool === args.length > 0) throw new Error('import takes either a RELEASE, or -f or --from');
    if (isOfTool && flags.repo) throw new Error('--repo goes only with a RELEASE');
    if (flags['all-namespaces'] && (flags.filename || !isOfTool))
      throw new Error('-A goes only with --from, and no -f');
    return isOfTool ? importFromTool(invocation) : importFromHelm(invocation);
  },
};

async function importFromTool(invocation: Invocation): Promise<number> {
  const { flags, print, note } = invocation;
  const tool = TOOLS.find((each) => each === flags.from);
  if (flags.from !== undefined && !tool) throw new Error(`--from takes ${TOOLS.join(', ')}, not "${flags.from}"`);
  const live = async (): Promise<Input> => {
    const namespace = flags['all-namespaces'] ? '' : invocation.namespace;
    return { documents: await readLive(invocation.connect(), tool ?? 'flux', namespace), unread: [] };
  };
  const { documents, unread } = await (flags.filename ? readInput(flags.filename) : live());
  const results = port(documents, tool ? [tool] : TOOLS);

  const texts = results.flatMap(({ draft }) => draft ?? []);
  if (flags.output) print(json({ apiVersion: 'v1', kind: 'List', items: texts.map(readYaml) }));
  // Only the last line break: those before it may belong to the values.
  else if (texts.length > 0) print(texts.join('---\n').replace(/\n$/, ''));

  for (const { file, cause } of unread) note(`${file}: not ported: the file cannot be read: ${cause}`);
  for (const { subject, remarks } of results) {
    for (const { kind, place, text } of remarks) {
      const where = flags.filename ? [place, subject] : [place.replace(/:\d+$/, '')];
      note([...where, kind === 'Loss' ? 'not ported' : 'warning', text].filter(Boolean).join(': '));
    }
  }
  const lossy = results.filter(({ remarks }) => remarks.some(({ kind }) => kind === 'Loss'));
  const skipped = lossy.filter(({ draft }) => !draft).length + unread.length;
  if (texts.length + skipped === 0)
    throw new Error(
      `found no release${flags.filename || flags['all-namespaces'] ? '' : ` in ${invocation.namespace}: try -n or -A`}`,
    );
  const partial = lossy.filter(({ draft }) => draft).length;
  note(
    `Imported ${texts.length}${partial ? `, of which ${partial} only in part` : ''}${skipped ? `, and left out ${skipped}` : ''}.`,
  );
  return partial + skipped > 0 ? 1 : 0;
}

async function importFromHelm(invocation: Invocation): Promise<number> {
  const { args, flags, connect, print, warn } = invocation;
  const [name = ''] = args;
  if (!flags.repo) throw new Error('Helm does not store where a chart came from: pass --repo URL');
  if (!/^[a-z][a-z0-9+]*:\/\/./.test(flags.repo))
    throw new Error('--repo must be a URL, not a name: "helm repo list" has the URLs');
  if (!/^[a-z0-9]([a-z0-9.-]{0,51}[a-z0-9])?$/.test(name)) throw new Error(`"${name}" is not the name of a release`);

  const { release, newest } = await readRelease(connect(), { namespace: invocation.namespace, name });
  const chart = helmChartFor(release, flags.repo);
  print(flags.output ? json(chart) : toYaml(chart).replace(/\n$/, ''));
  for (const warning of warningsFor(release, newest)) warn(warning);
  return 0;
}
