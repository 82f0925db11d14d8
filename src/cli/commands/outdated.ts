import type { CommandUnknownOpts } from '@commander-js/extra-typings';
import { DURATION_RULE, parseDuration } from '../../api/syntax/duration.js';
import { noCharts, selectCharts } from '../charts/lookup.js';
import { baseCommand } from '../command-line/base-command.js';
import { allNamespacesOption, collect, FILENAME_HELP, jsonOption } from '../command-line/options.js';
import { parseChartName, selectorOption, variablesOption } from '../command-line/options.js';
import type { Terminal } from '../command-line/terminal.js';
import { namespaceOrDefault, openConnection } from '../connection.js';
import { readManifests } from '../manifests/load.js';
import { outdatedInCluster, outdatedInManifests, type OutdatedRow } from '../outdated/outdated.js';
import { outdatedJson, outdatedText } from '../output/outdated.js';
import { json } from '../output/text.js';

export function outdatedCommand({ screen, print, note, setExitCode }: Terminal): CommandUnknownOpts {
  return baseCommand('outdated')
    .summary('List the newer versions of each chart')
    .description(
      `It asks each source once, with the helm on PATH, and changes nothing.
With -f it reads manifests, and needs a cluster only for --plan.
Exits 1 if a source could not be read.`,
    )
    .argument('[NAME]', 'The HelmChart', parseChartName)
    .addOption(allNamespacesOption)
    .addOption(selectorOption)
    .option('-f, --filename <PATH>', FILENAME_HELP, collect)
    .option('--plan', 'Plan each newer version against the live release, and say what it would cost')
    .option('--timeout <DURATION>', 'How long each source has to answer', '30s')
    .addOption(variablesOption)
    .addOption(jsonOption)
    .action(async (name, options) => {
      const timeoutSeconds = parseDuration(options.timeout);
      if (!timeoutSeconds) throw new Error(`--timeout ${DURATION_RULE}`);
      if (options.filename && (options.allNamespaces || options.selector))
        throw new Error('-A and -l do not go with -f');
      const settings = { plans: options.plan, variablesKey: options.variables, timeoutSeconds, onProgress: note };

      let rows: OutdatedRow[];
      let namespace = namespaceOrDefault(options);
      if (options.filename) {
        const manifests = await readManifests(options.filename, namespace);
        rows = await outdatedInManifests(manifests, () => openConnection(options).cluster, { ...settings, name });
      } else {
        const selection = await selectCharts(openConnection(options), { ...options, name });
        namespace = selection.namespace;
        rows = await outdatedInCluster(selection.charts, selection.cluster, settings);
      }

      if (options.output) print(json({ items: rows.map(outdatedJson) }));
      else if (rows.length > 0) print(outdatedText(rows, namespace, screen.paint));
      else note(noCharts(namespace));
      if (rows.some(({ error }) => error)) setExitCode(1);
    });
}
