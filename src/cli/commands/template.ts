import { bodyOf, objectsIn, render } from '../../../job-image/src/index.js';
import { distinctReferences } from '../../job/related.js';
import { rehearse } from '../../reconcile/decide/rehearsal.js';
import type { Command, Flags } from '../command-line/options.js';
import { errorLine } from '../output/errors.js';
import { json, plain } from '../output/text.js';
import { toYaml } from '../output/yaml.js';
import { findingAt, findingLine, type Finding } from '../manifests/findings.js';
import { readSetting } from '../manifests/load.js';
import { lintChart, type Setting } from '../manifests/lint-chart.js';
import { asJob, type Machine } from '../preview/local-job.js';
import { chartOf, type Manifest } from '../manifests/manifests.js';
import { warningsOf } from '../preview/warnings.js';
import { NO_CLUSTER, runAll } from '../preview/job-pool.js';

interface Rendering {
  manifest?: string;
  findings: Finding[];
}

export const template: Command = {
  name: 'template',
  args: [],
  flags: ['filename', 'variables', 'show-secrets', 'kube-version', 'api-versions', 'output'],
  summary: 'Print the objects that HelmCharts would install, with no cluster',
  details: `Fetches each chart and renders it with the helm on PATH, as a first install.
Exits 1 if any could not be rendered.`,

  async run(invocation) {
    const { flags, print, note } = invocation;
    const setting = await readSetting(invocation);
    const tasks = setting.manifests.all('HelmChart').map((manifest) => ({
      name: manifest.key,
      work: (machine: Machine) => rendering(manifest, setting, flags, machine),
    }));
    const results = await runAll(tasks, NO_CLUSTER, note);

    const text = results.map(({ manifest = '' }) => manifest).join('');
    if (flags.output) print(json({ apiVersion: 'v1', kind: 'List', items: objectsIn(text).map(bodyOf) }));
    else if (text) print(text.replace(/\n$/, ''));
    const findings = [...setting.manifests.unreadable, ...results.flatMap((each) => each.findings)];
    for (const each of findings) note(plain(findingLine(each)));
    return findings.some(({ level }) => level === 'error') ? 1 : 0;
  },
};

async function rendering(manifest: Manifest, setting: Setting, flags: Flags, machine: Machine): Promise<Rendering> {
  const { manifests, variables } = setting;
  const say = (level: Finding['level'], message: string): Finding => findingAt(manifest, level, [], message);
  const linted = lintChart(manifest, setting);
  if (linted.some(({ level }) => level === 'error')) return { findings: linted };

  const [chart, config] = [chartOf(manifest), manifests.config(manifest.key)];
  const references = distinctReferences(chart.spec, config);
  const objects = references.flatMap((each) => manifests.object(manifest.namespace, each) ?? []);
  const defaults = { ...setting.defaults, privilegedNamespaces: ['*'] };
  const state = rehearse({ chart, related: { config, variables, objects }, defaults, now: Date.now() });
  if (state.kind === 'Ignored') return { findings: [say('warning', `it installs nothing, since ${state.because}`)] };
  if (state.kind !== 'Upgrade') return { findings: [...linted, say('error', 'it cannot be rendered without that')] };

  const absent = references.filter((each) => !manifests.object(manifest.namespace, each));
  const unchecked = absent.map(({ kind, name }) =>
    say('unchecked', `it is rendered without ${kind} ${name}, which is not in the input`),
  );
  const { 'kube-version': kubeVersion, 'api-versions': apiVersions, 'show-secrets': showsSecrets } = flags;
  const options = { kubeVersion, apiVersions, printRedacted: showsSecrets ? undefined : toYaml };
  return asJob(state.command, machine, async (world) => {
    const rendered = await render(state.command.request, world, options);
    const warnings = warningsOf(state.command, world.root, rendered).map((text) => say('warning', text));
    return {
      manifest: `---\n# HelmChart: ${manifest.key}\n${rendered.manifest.replace(/^---\n/, '')}`,
      findings: [...unchecked, ...warnings],
    };
  }).catch((error: unknown) => ({ findings: [say('error', errorLine(error))] }));
}
