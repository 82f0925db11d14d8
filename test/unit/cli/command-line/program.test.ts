import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { complete } from '../../../../src/cli/command-line/completion.js';
import { createProgram, errorCodeFor, runProgram } from '../../../../src/cli/command-line/program.js';

const newProgram = (print: (text: string) => void = () => undefined) =>
  createProgram({
    screen: { paint: (_, text) => text, width: Infinity },
    print,
    note: print,
    warn: print,
    setExitCode() {},
  });

/** What a command's action would be given, or what is printed instead. No action runs. */
async function parse(line: string) {
  const result: { options?: object; args?: unknown[]; text?: string } = {};
  const program = newProgram((text) => (result.text = `${result.text ?? ''}${text}\n`));
  for (const command of program.commands.filter((each) => each.name() !== 'help'))
    command.action(() => void Object.assign(result, { options: command.opts(), args: command.processedArgs }));
  await runProgram(program, line ? line.split(' ') : []);
  return result;
}

test.each([
  ['-n apps status', { namespace: 'apps' }],
  ['status -n=apps -ojson', { namespace: 'apps', output: 'json' }],
  ['status -A --context=c', { allNamespaces: true, context: ['c'] }],
  ['-o json -A=true status', { output: 'json', allNamespaces: true }],
  ['logs -fn apps web', { follow: true, namespace: 'apps' }],
  ['logs web --follow=false', { follow: false }],
  ['logs web -f -f=false', { follow: false }],
  ['status -Ao=json', { allNamespaces: true, output: 'json' }],
  ['logs web -fn=apps', { follow: true, namespace: 'apps' }],
  ['-fn apps logs web', { follow: true, namespace: 'apps' }],
  ['-f a.yaml lint -f -', { filename: ['a.yaml', '-'] }],
  ['-n run --kubeconfig=k status --namespace=', { namespace: '', kubeconfig: 'k' }],
  ['history --since 2030-01-31T18:00:00+01:00', { since: Date.parse('2030-01-31T17:00:00Z') }],
  ['history --since 2030-01-31T18:00', { since: new Date(2030, 0, 31, 18).getTime() }],
  ['--context a status --context b', { context: ['a', 'b'] }],
  ['wait web --for=condition=rolledback', { for: 'RolledBack', timeout: '10m' }],
  ['diff -f=a=b.yaml -o markdown', { filename: ['a=b.yaml'], output: 'markdown' }],
])('%s is read as kubectl would', async (line, options) => expect((await parse(line)).options).toEqual(options));

test.each([
  ['stats', 'unknown command "stats"'],
  ['stats run -A', 'unknown command "stats"'],
  ['help stats', 'unknown command "stats"'],
  ['wait', "missing required argument 'NAME'"],
  ['run a b', "too many arguments for 'run'"],
  ['approve web ', "argument 'ID'. It must not be empty."],
  ['rollback web last', 'REVISION must be a number'],
  ['run web -A', "unknown option '-A'"],
  ['--as=admin run web', "unknown option '--as=admin'"],
  ['--as admin run web', "unknown option '--as'"],
  ['logs web --follow=maybe', "unknown option '--follow=maybe'"],
  ['status --follow=false', "unknown option '--follow=false'"],
  ['-n --context status', "'--context' is invalid. It is not the name of a namespace."],
  ['status -n', "'-n, --namespace <NAME>' argument missing"],
  ['status -n -A', "'-A' is invalid. It is not the name of a namespace."],
  ['status -n a/b', 'not the name of a namespace'],
  ['history --since yesterday', 'neither a duration nor a time'],
  ['history --since 2030-02-30', 'neither a duration nor a time'],
  ['status -l a=b=c', 'not a label selector'],
  ['ui --port 70000', 'from 0 to 65535'],
  ['status -o wide', 'Allowed choices are json.'],
  ['status -o markdown', 'Allowed choices are json.'],
  ['logs web -o json', "unknown option '-o'"],
  ['wait web --for=Done', 'Allowed choices are Ready, AwaitingApproval, RolledBack.'],
  ['lint', "required option '-f, --filename <PATH>' not specified"],
])('"%s" is refused', (line, message) => expect(parse(line)).rejects.toThrow(message));

test('--help with any value runs nothing', async () =>
  expect(await parse('run web --help=false')).toEqual({ text: expect.stringContaining('Usage:') }));

test('what follows -- stays as it is', async () => expect((await parse('import -- -n=a')).args).toEqual(['-n=a']));

test('a name may be given as kubectl prints it', async () =>
  expect((await parse('run helmchart.helm.kubedex.com/web')).args).toEqual(['web']));

test.each([
  ['diff', 2],
  ['-n --context diff web', 2],
  ['status diff -x', 1],
])('an error in "%s" exits with %i', (line, code) => expect(errorCodeFor(newProgram(), line.split(' '))).toBe(code));

/** Each command's own flags, and the formats of its -o. */
const COMMANDS: [string, string[], string?][] = [
  ['status', ['--all-namespaces', '--selector', '--output'], '"json"'],
  ['wait', ['--for', '--timeout', '--output'], '"json"'],
  ['logs', ['--follow', '--check']],
  ['history', ['--all-namespaces', '--selector', '--since', '--output'], '"json"'],
  ['diff', ['--filename', '--base', '--revision', '--variables', '--output'], '"json", "markdown"'],
  ['approve', ['--output'], '"json"'],
  ['run', ['--latest', '--output'], '"json"'],
  ['rollback', ['--hold', '--output'], '"json"'],
  ['hold', ['--all', '--selector', '--all-namespaces', '--output'], '"json"'],
  ['resume', ['--all', '--selector', '--all-namespaces', '--reason', '--output'], '"json"'],
  ['ui', ['--port', '--no-open']],
  [
    'outdated',
    ['--all-namespaces', '--selector', '--filename', '--plan', '--timeout', '--variables', '--output'],
    '"json"',
  ],
  ['lint', ['--filename', '--variables', '--output'], '"json"'],
  [
    'template',
    ['--filename', '--variables', '--show-secrets', '--kube-version', '--api-versions', '--output'],
    '"json"',
  ],
  ['import', ['--filename', '--from', '--all-namespaces', '--repo', '--write', '--finish', '--output'], '"json"'],
  ['enable', ['--cluster-admin', '--service-account', '--dry-run']],
  ['doctor', ['--output'], '"json"'],
];

test.each(['', '--help', 'help', 'help help', '-n apps'])('"%s" lists the commands', async (line) => {
  const { text } = await parse(line);
  expect(text.match(/(?<=^ {2})[a-z]+/gm)).toEqual(COMMANDS.map(([name]) => name));
  expect(text).toContain('rollback NAME [REVISION]');
});

test.each(COMMANDS.map(([name]) => name))('%s has help and a section in the manual', async (name) => {
  expect((await parse(`${name} --help`)).text).toContain(`kubectl helmchart ${name}`);
  expect(await parse(`help ${name}`)).toEqual(await parse(`${name} -h`));
  expect(readFileSync(new URL('../../../../docs/plugin.md', import.meta.url), 'utf8')).toContain(`\n## ${name}\n`);
});

test.each(COMMANDS)('the help of %s lists only its own flags and formats', async (...[name, flags, formats]) => {
  const { text } = await parse(`${name} --help`);
  const listed = text.match(/(?<=^ {2}(-\w, | {4}))--[\w-]+/gm);
  expect(listed.toSorted()).toEqual([...flags, '--namespace', '--context', '--kubeconfig', '--help'].toSorted());
  expect(/--output .*\(choices: (.*)\)/.exec(text)?.[1]).toBe(formats);
});

test.each([
  ['r', ['run', 'rollback', 'resume']],
  ['-n apps wait ', ['apps-web']],
  ['wait web --f', ['--for']],
  ['wait --for R', ['Ready', 'RolledBack']],
  ['wait --for=R', ['Ready', 'RolledBack']],
  ['help r', ['run', 'rollback', 'resume']],
  ['-o json r', ['run', 'rollback', 'resume']],
  ['logs -fn=apps ', ['apps-web']],
  ['diff -o ', ['json', 'markdown']],
  ['status -o ', ['json']],
  ['logs --', ['--namespace', '--context', '--kubeconfig', '--follow', '--check', '--help']],
  ['stats ', []],
  ['wait -n ', []],
  ['rollback web ', []],
  ['import ', []],
])('"%s" is completed with %j', async (line, expected) => {
  const candidates = await complete(newProgram(), line.split(' '), async ({ namespace }) => [`${namespace}-web`]);
  expect(candidates.map((each) => each.split('\t')[0])).toEqual(expected);
});
