import type { CommandUnknownOpts } from '@commander-js/extra-typings';
import { bodyOf, objectsIn } from '../../../job-image/src/index.js';
import { baseCommand } from '../command-line/base-command.js';
import { collect, FILENAME_HELP, jsonOption, variablesOption } from '../command-line/options.js';
import type { Terminal } from '../command-line/terminal.js';
import { namespaceOrDefault } from '../connection.js';
import { findingLine } from '../manifests/findings.js';
import { offlineContext, readManifests } from '../manifests/load.js';
import { json, plain } from '../output/text.js';
import { renderManifests } from '../preview/template.js';

export function templateCommand({ print, note, setExitCode }: Terminal): CommandUnknownOpts {
  return baseCommand('template')
    .summary('Print the objects that HelmCharts would install, with no cluster')
    .description(
      `Fetches each chart and renders it with the helm on PATH, as a first install.
Exits 1 if any could not be rendered.`,
    )
    .requiredOption('-f, --filename <PATH>', FILENAME_HELP, collect)
    .addOption(variablesOption)
    .option('--show-secrets', 'Print secret values as they are')
    .option('--kube-version <VERSION>', 'The Kubernetes version that templates see')
    .option('--api-versions <API>', 'An API that templates see. It may be repeated.', collect)
    .addOption(jsonOption)
    .action(async (options) => {
      const manifests = await readManifests(options.filename, namespaceOrDefault(options));
      const { manifest, findings } = await renderManifests(offlineContext(manifests, options.variables), options, note);
      if (options.output) print(json({ apiVersion: 'v1', kind: 'List', items: objectsIn(manifest).map(bodyOf) }));
      else if (manifest) print(manifest.replace(/\n$/, ''));
      for (const each of findings) note(plain(findingLine(each)));
      if (findings.some(({ level }) => level === 'error')) setExitCode(1);
    });
}
