import { Command } from '@commander-js/extra-typings';
import type { ConnectionOptions } from '../connection.js';
import { contextOption, kubeconfigOption, namespaceOption } from './options.js';

/**
 * Creates a command that takes kubectl's connection flags. Each command declares them itself, because Commander does
 * not find a parent's flag in a group such as `-fn apps`.
 */
export function baseCommand(name: string): Command<[], ConnectionOptions> {
  return new Command(name)
    .optionsGroup('Connection flags:')
    .addOption(namespaceOption)
    .addOption(contextOption)
    .addOption(kubeconfigOption)
    .optionsGroup('Flags:')
    .helpOption('-h, --help', 'Print help');
}
