/** Lays the help out as kubectl's is, with no angle brackets around a required value. */
import type { CommandUnknownOpts, HelpConfiguration } from '@commander-js/extra-typings';

export const PROGRAM_NAME = 'kubectl helmchart';

export const KUBECTL_STYLE: HelpConfiguration = {
  helpWidth: 120,
  commandUsage: (command) => `${PROGRAM_NAME} ${command.parent ? synopsis(command) : 'COMMAND'} [flags]`,
  commandDescription: (command) =>
    [command.summary() && `${command.summary()}.`, command.description()].filter(Boolean).join('\n\n'),
  subcommandTerm: synopsis,
  optionTerm: ({ flags, short }) => (short ? '' : '    ') + flags.replace(/[<>]/g, ''),
};

function synopsis(command: CommandUnknownOpts): string {
  const names = command.registeredArguments.map((each) => (each.required ? each.name() : `[${each.name()}]`));
  return [command.name(), ...names].join(' ');
}
