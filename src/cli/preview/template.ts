/** Renders the HelmCharts in some manifests as a first install would, with no cluster. */
import { render } from '../../../job-image/src/index.js';
import { distinctReferences } from '../../job/related.js';
import { rehearse } from '../../reconcile/decide/rehearsal.js';
import { findingAt, type Finding } from '../manifests/findings.js';
import { lintChart, type LintContext } from '../manifests/lint-chart.js';
import { chartOf, type Manifest } from '../manifests/manifests.js';
import { errorLine } from '../output/errors.js';
import { toYaml } from '../output/yaml.js';
import { NO_CLUSTER, runAll } from './job-pool.js';
import { runAsLocalJob, type LocalHost } from './local-job.js';
import { warningsOf } from './warnings.js';

interface RenderOptions {
  kubeVersion?: string;
  apiVersions?: string[];
  showSecrets?: boolean;
}

interface Rendering {
  manifest?: string;
  findings: Finding[];
}

export async function renderManifests(
  context: LintContext,
  options: RenderOptions,
  onProgress: (text: string) => void,
): Promise<Required<Rendering>> {
  const tasks = context.manifests.all('HelmChart').map((manifest) => ({
    name: manifest.key,
    work: (host: LocalHost) => renderChart(manifest, context, options, host),
  }));
  const results = await runAll(tasks, NO_CLUSTER, onProgress);
  return {
    manifest: results.map(({ manifest = '' }) => manifest).join(''),
    findings: [...context.manifests.unreadable, ...results.flatMap(({ findings }) => findings)],
  };
}

async function renderChart(
  manifest: Manifest,
  context: LintContext,
  options: RenderOptions,
  host: LocalHost,
): Promise<Rendering> {
  const { manifests, variables } = context;
  const finding = (level: Finding['level'], message: string): Finding => findingAt(manifest, level, [], message);
  const linted = lintChart(manifest, context);
  if (linted.some(({ level }) => level === 'error')) return { findings: linted };

  const [chart, config] = [chartOf(manifest), manifests.config(manifest.key)];
  const references = distinctReferences(chart.spec, config);
  const objects = references.flatMap((each) => manifests.object(manifest.namespace, each) ?? []);
  const defaults = { ...context.defaults, privilegedNamespaces: ['*'] };
  const state = rehearse({ chart, related: { config, variables, objects }, defaults, now: Date.now() });
  if (state.kind === 'Ignored')
    return { findings: [finding('warning', `it installs nothing, since ${state.because}`)] };
  if (state.kind !== 'Upgrade')
    return { findings: [...linted, finding('error', 'it cannot be rendered without that')] };

  const absent = references.filter((each) => !manifests.object(manifest.namespace, each));
  const unchecked = absent.map(({ kind, name }) =>
    finding('unchecked', `it is rendered without ${kind} ${name}, which is not in the input`),
  );
  const { kubeVersion, apiVersions, showSecrets } = options;
  const printRedacted = showSecrets ? undefined : toYaml;
  return runAsLocalJob(state.command, host, async (world) => {
    const rendered = await render(state.command.request, world, { kubeVersion, apiVersions, printRedacted });
    const warnings = warningsOf(state.command, world.root, rendered).map((text) => finding('warning', text));
    return {
      manifest: `---\n# HelmChart: ${manifest.key}\n${rendered.manifest.replace(/^---\n/, '')}`,
      findings: [...unchecked, ...warnings],
    };
  }).catch((error: unknown) => ({ findings: [finding('error', errorLine(error))] }));
}
