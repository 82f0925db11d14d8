/** `diff -f`. */
import type { Invocation } from '../command-line/options.js';
import { previewMarkdown } from '../output/markdown.js';
import { changes, previewText } from '../output/previews.js';
import { json, plain } from '../output/text.js';
import { placeIn } from '../manifests/findings.js';
import { readManifests } from '../manifests/load.js';
import type { Machine } from './local-job.js';
import { Merged, type Subject } from './merged-cluster.js';
import { previewOf, type Preview } from './plans.js';
import { inTurn } from './prerequisites.js';
import { runAll } from './job-pool.js';

const NO_SETTINGS =
  "the controller's settings cannot be read from its Deployment, so the built-in defaults stand in for them";

export async function diffFiles(invocation: Invocation): Promise<number> {
  const { flags, screen, print, note, warn } = invocation;
  const manifests = await readManifests(invocation);
  const cluster = invocation.connect();
  const merged = await Merged.of(manifests, cluster, flags.variables);
  const subjects = await merged.subjects();
  const plan = (some: Subject[], expectsKinds?: boolean): Promise<Preview[]> => {
    const tasks = some.map((subject) => ({
      name: subject.key,
      work: (machine: Machine) =>
        previewOf(subject, manifests.get('HelmChartConfig', subject.key), merged, { ...machine, expectsKinds }),
    }));
    return runAll(tasks, (call) => cluster.raw({ ...call, body: call.body ?? Buffer.alloc(0) }), note);
  };
  if (subjects.length + manifests.unreadable.length === 0)
    throw new Error('the input has no HelmChart, and nothing that one in the cluster refers to');
  if (!merged.knowsSettings) warn(NO_SETTINGS);

  const previews: Preview[] = [
    ...manifests.unreadable.map((each) => ({ name: placeIn(each), error: each.message, warnings: [] })),
    ...(await inTurn(subjects, plan)),
  ];
  if (flags.output === 'json') print(json({ items: previews.map(asJson) }));
  else print(flags.output ? previewMarkdown(previews) : previewText(previews, screen.paint));
  for (const { name, error } of previews) if (error) note(plain(`error: ${name}: ${error}`));
  return previews.some(({ error }) => error) ? 2 : Number(previews.some(changes));
}

function asJson({ name, error, remark, change, warnings }: Preview): object {
  const { plan, risks, restarts, diffs = [], remarks = [], from, needsApproval } = change ?? {};
  const diff = [...diffs.map(({ text }) => text), ...remarks].join('\n');
  return { name, error, remark, warnings, plan: plan ? { ...plan, risks, restarts, from, needsApproval, diff } : null };
}
