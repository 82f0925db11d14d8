import { devNull } from 'node:os';
import { isDeepStrictEqual } from 'node:util';
import { crdsToInstall } from '../../../job-image/src/chart/crds.js';
import { template as helmTemplate } from '../../../job-image/src/chart/render.js';
import { bodyOf, edited, manifestOf, objectsIn } from '../../../job-image/src/objects/manifest.js';
import { withoutSecrets } from '../../../job-image/src/plan/diff.js';
import type { Run } from '../../../job-image/src/run.js';
import { distinctReferences } from '../../job/related.js';
import { rehearse } from '../../reconcile/decide/rehearsal.js';
import type { Command, Flags } from '../command.js';
import { errorLine } from '../errors.js';
import { json, plain } from '../output/text.js';
import { toYaml } from '../output/yaml.js';
import { findingAt, findingLine, type Finding } from '../preview/findings.js';
import { readSetting } from '../preview/input.js';
import { lintChart, type Setting } from '../preview/lint-chart.js';
import { asJob, type Machine } from '../preview/local-job.js';
import { chartOf, type Manifest } from '../preview/manifests.js';
import { warningsOf } from '../preview/warnings.js';
import { NO_CLUSTER, runAll } from '../preview/workshop.js';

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
    const results = await runAll(tasks, { env: { KUBECONFIG: devNull }, endpoint: NO_CLUSTER }, note);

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
  return asJob(state.command, machine, async (run) => ({
    manifest: `---\n# HelmChart: ${manifest.key}\n${(await objectsOf(run, flags)).replace(/^---\n/, '')}`,
    findings: [...unchecked, ...(await warningsOf(run, state.command)).map((text) => say('warning', text))],
  })).catch((error: unknown) => ({ findings: [say('error', errorLine(error))] }));
}

async function objectsOf(run: Run, flags: Flags): Promise<string> {
  const { 'kube-version': version, 'api-versions': apis = [] } = flags;
  run.args.flags.push(...(version ? [`--kube-version=${version}`] : []), ...apis.map((api) => `--api-versions=${api}`));
  await run.source.fetch();
  const crds = run.request.options.crdPolicy === 'Skip' ? [] : await crdsToInstall(run);
  const whole = manifestOf(crds.map(({ yaml }) => yaml)) + (await helmTemplate(run, run.source.args, []));
  if (flags['show-secrets']) return whole;

  return edited(whole, (object) => {
    const body = bodyOf(object);
    const shown = JSON.parse(JSON.stringify(withoutSecrets(body, (text) => run.log.redact(text)))) as object;
    // A secret may also be in a key, a number or a comment.
    const text = isDeepStrictEqual(shown, body)
      ? object.yaml
      : (/^# Source: .*\n/m.exec(object.yaml)?.[0] ?? '') + toYaml(shown);
    const redacted = run.log.redact(text);
    return body.kind === 'Secret' ? text : redacted;
  });
}
