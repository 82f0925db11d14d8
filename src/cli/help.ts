import { COMMON_FLAGS, FLAGS, type Command, type Flag } from './command.js';
import { indent, table } from './output/text.js';

export function usageOf({ name, args }: Command): string {
  return ['kubectl helmchart', name, ...args, '[flags]'].join(' ');
}

export function overview(commands: Command[]): string {
  const rows = commands.map(({ name, args, summary }) => [[name, ...args].join(' '), summary]);
  return [
    "Inspect and steer helm-controller's HelmCharts.",
    `Commands:\n${indent(table(rows))}`,
    `Flags of every command:\n${describe(COMMON_FLAGS)}`,
    'Use "kubectl helmchart COMMAND --help" for more about one.',
  ].join('\n\n');
}

export function helpFor(command: Command): string {
  return [
    `${command.summary}.`,
    command.details,
    `Usage:\n  ${usageOf(command)}`,
    `Flags:\n${describe([...command.flags, ...COMMON_FLAGS])}`,
  ].join('\n\n');
}

function describe(flags: Flag[]): string {
  const rows = flags.map((name) => {
    const { short, value, help }: { short?: string; value?: string; help: string } = FLAGS[name];
    return [`${short ? `-${short},` : '   '} --${name}${value ? ` ${value}` : ''}`, help];
  });
  return indent(table(rows));
}
