import type { CommandUnknownOpts } from '@commander-js/extra-typings';
import { baseCommand } from '../command-line/base-command.js';
import { collect, FILENAME_HELP, jsonOption, variablesOption } from '../command-line/options.js';
import type { Terminal } from '../command-line/terminal.js';
import { namespaceOrDefault } from '../connection.js';
import { findingLine, type Finding } from '../manifests/findings.js';
import { lint } from '../manifests/lint.js';
import { offlineContext, readManifests } from '../manifests/load.js';
import { json, plain } from '../output/text.js';

const STYLES = { error: 'red', warning: 'yellow', unchecked: 'dim' } as const;

export function lintCommand({ screen, print, note, setExitCode }: Terminal): CommandUnknownOpts {
  return baseCommand('lint')
    .summary('Find the mistakes in manifests, with no cluster')
    .description(
      `Reports what the API server or the controller would refuse or warn of, and what only the whole set shows.
Exits 1 if there is an error. A warning, or something that could not be checked, does not count.`,
    )
    .requiredOption('-f, --filename <PATH>', FILENAME_HELP, collect)
    .addOption(variablesOption)
    .addOption(jsonOption)
    .action(async (options) => {
      const manifests = await readManifests(options.filename, namespaceOrDefault(options));
      const findings = lint(offlineContext(manifests, options.variables));
      if (options.output) print(json({ items: findings }));
      else for (const each of findings) print(screen.paint(STYLES[each.level], plain(findingLine(each))));

      const count = (level: Finding['level']): number => findings.filter((each) => each.level === level).length;
      const charts = manifests.ours.filter(({ kind }) => kind === 'HelmChart').length;
      note(
        `HelmCharts: ${charts}. Errors: ${count('error')}. Warnings: ${count('warning')}. Not checked: ${count('unchecked')}.`,
      );
      if (count('error') > 0) setExitCode(1);
    });
}
