import { sizeOf } from '../../api/changes.js';
import type { HelmChart } from '../../api/chart.js';
import type { ProposedPlan } from '../../api/status.js';
import type { Cluster } from '../../kube/cluster.js';
import { getChart, refOf } from '../charts/lookup.js';
import type { Command } from '../command-line/options.js';
import { errorLine } from '../output/errors.js';
import { logOf } from '../charts/job-log.js';
import { diffIn, listChanges, noPlan, paintDiff, planFooter } from '../output/plan.js';
import { json } from '../output/text.js';
import { pendingPlan, phaseOf } from '../charts/phase.js';
import { diffFiles } from '../preview/diff.js';

export const diff: Command = {
  name: 'diff',
  args: ['[NAME]'],
  flags: ['filename', 'variables', 'output'],
  formats: ['json', 'markdown'],
  summary: 'Show what the pending plan, or the manifests in -f, would change',
  details: `With a NAME, it prints the plan that waits for approval.
With -f, it makes the plans that those manifests would get, with the helm on PATH, and writes nothing.
There, -o markdown gives a comment for a pull request.
Exits 0 if nothing would change, 1 if something would, and 2 on an error.`,
  errorCode: 2,

  async run(invocation) {
    const { args, flags, screen, print, note, warn } = invocation;
    if (!!flags.filename === args.length > 0) throw new Error('diff takes either a NAME or -f');
    if (flags.filename) return diffFiles(invocation);
    if (flags.output === 'markdown' || flags.variables) throw new Error('-o markdown and --variables go only with -f');
    const cluster = invocation.connect();
    const chart = await getChart(cluster, refOf(invocation));
    const plan = pendingPlan(chart);
    if (!plan) {
      // Unless the spec is deployed, exit code 0 would claim what nobody knows.
      if (phaseOf(chart).phase !== 'Ready') throw new Error(noPlan(chart));
      if (flags.output) print(json(null));
      note(noPlan(chart));
      return 0;
    }

    const lines = await readDiff(cluster, chart, plan).catch((error: unknown) => {
      warn(`only the objects are listed, without their diff: ${errorLine(error)}`);
    });
    if (flags.output) {
      print(json({ ...plan, diff: lines?.join('\n') }));
    } else {
      const where = (['namespace', 'context', 'kubeconfig'] as const).flatMap((flag) =>
        flags[flag] ? [`${flag === 'namespace' ? '-n' : `--${flag}`} ${flags[flag]}`] : [],
      );
      const text = lines?.length ? paintDiff(lines, screen.paint) : listChanges(plan, screen.paint);
      if (text) print(text);
      note(`\n${planFooter(chart.metadata.name, plan, where)}`);
    }
    return sizeOf(plan) > 0 ? 1 : 0;
  },
};

async function readDiff(cluster: Cluster, chart: HelmChart, plan: ProposedPlan): Promise<string[]> {
  const log: string[] = [];
  for await (const line of (await logOf(cluster, chart, plan.jobName)) ?? []) log.push(line);
  const lines = diffIn(log, plan);
  if (!lines) throw new Error(`the log of Job ${plan.jobName} is gone`);
  return lines;
}
