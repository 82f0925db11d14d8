/** What the page can ask. Each route calls the code of the command that does the same. */
import { Hono, type Context } from 'hono';
import { streamText } from 'hono/streaming';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import * as z from 'zod';
import type { HelmChart } from '../../api/chart.js';
import { dnsLabel, dnsName } from '../../api/schema.js';
import type { Cluster } from '../../kube/cluster.js';
import { readPlanDiff } from '../charts/job-log.js';
import { getChart } from '../charts/lookup.js';
import { pendingPlan, whyNoPlan } from '../charts/phase.js';
import { approvePlan, holdChart, requestRollback, requestRun, resumeChart } from '../charts/requests.js';
import { changesInRevision, revisionsOf } from '../charts/revisions.js';
import { outdatedInCluster } from '../outdated/outdated.js';
import { errorLine } from '../output/errors.js';
import { costOf } from '../output/outdated.js';
import { objectDiffsIn } from '../output/plan.js';
import type { ChartFeed } from './feed.js';
import { followFeed, logLines } from './streams.js';
import { activityOf, deletesData, detailsOf, planView, type PlanView, type VersionsView } from './views.js';

const MAX_ACTIVITY = 500;
const SOURCE_TIMEOUT_SECONDS = 30;

const address = z.object({ namespace: dnsLabel.min(1), name: dnsName.min(1) });
const revision = z.coerce.number().pipe(z.int().positive());

const request = z.discriminatedUnion('action', [
  z.object({ action: z.literal('approve'), plan: z.string().min(1), confirmedName: z.string().optional() }),
  z.object({ action: z.literal('run') }),
  z.object({ action: z.literal('hold'), reason: z.string().optional() }),
  z.object({ action: z.literal('resume') }),
  z.object({ action: z.literal('rollback'), revision: revision.optional(), hold: z.boolean().optional() }),
]);
export type ChartRequest = z.infer<typeof request>;

type Variables = { cluster: Cluster; chart: HelmChart; contextName: string };

export function apiRoutes(feeds: ChartFeed[]): Hono {
  return new Hono()
    .get('/feed', (context) =>
      streamText(context, async (stream) => {
        const send = (update: object): Promise<unknown> => stream.writeln(JSON.stringify(update));
        await Promise.all(feeds.map((feed) => followFeed(feed, send, context.req.raw.signal)));
      }),
    )
    .get('/activity', (context) => {
      const { since = '0', search = '' } = context.req.query();
      const entries = feeds.flatMap(({ charts, state }) => activityOf(charts.all(), state.context, Number(since)));
      const matching = entries.filter((each) => searchedText(each).toLowerCase().includes(search.trim().toLowerCase()));
      matching.sort((a, b) => Date.parse(b.at) - Date.parse(a.at));
      return context.json({ entries: matching.slice(0, MAX_ACTIVITY), total: matching.length });
    })
    .route('/charts/:namespace/:name', chartRoutes(feeds))
    .all('*', (context) => context.json({ error: 'There is nothing at this address.' }, 404))
    .onError(answerError);
}

function chartRoutes(feeds: ChartFeed[]): Hono<{ Variables: Variables }> {
  return new Hono<{ Variables: Variables }>()
    .use(async (context, next) => {
      const wanted = context.req.query('context');
      const feed = feeds.find(({ state }) => !wanted || state.context === wanted);
      if (!feed) throw new Error(`the page was not started with the context ${wanted}`);
      const cluster = feed.cluster(context.req.raw.signal);
      context.set('cluster', cluster);
      context.set('contextName', feed.state.context);
      context.set('chart', await getChart(cluster, address.parse(context.req.param())));
      await next();
    })
    .get('/', async (context) => {
      const { cluster, chart, contextName } = context.var;
      // If nobody can tell, the request itself will.
      return context.json(detailsOf(chart, contextName, await cluster.mayPatch(chart.metadata).catch(() => true)));
    })
    .post('/', async (context) =>
      context.json({ summary: await carryOut(request.parse(await context.req.json()), context.var) }),
    )
    .get('/plan', async (context) => context.json(await pendingPlanOf(context.var)))
    .get('/revisions', async (context) => context.json(await revisionsOf(context.var.cluster, context.var.chart)))
    .get('/revisions/:revision', async (context) => {
      const { cluster, chart } = context.var;
      return context.json(await changesInRevision(cluster, chart, revision.parse(context.req.param('revision'))));
    })
    .get('/versions', async (context) =>
      context.json(await versionsOf(context.var, context.req.query('plan') === 'true')),
    )
    .get('/logs/:job', async (context) => {
      const lines = logLines(context.var.cluster, context.var.chart, dnsName.parse(context.req.param('job')));
      // Before the answer begins, so that it can still be an error.
      const first = await lines.next();
      return streamText(context, async (stream) => {
        try {
          if (!first.done) await stream.writeln(first.value);
          for await (const line of lines) await stream.writeln(line);
        } catch (error) {
          await stream.writeln(`The log ends here: ${errorLine(error)}`);
        }
      });
    });
}

async function carryOut(asked: ChartRequest, { cluster, chart }: Variables): Promise<string> {
  const ref = chart.metadata;
  switch (asked.action) {
    case 'approve': {
      const plan = pendingPlan(chart);
      if (plan?.id === asked.plan && deletesData(plan) && asked.confirmedName !== ref.name)
        throw new Error(`this plan deletes data, so type the name ${ref.name} to approve it`);
      return (await approvePlan(cluster, ref, asked.plan)).summary;
    }
    case 'run':
      return (await requestRun(cluster, ref, {})).summary;
    case 'hold':
      return (await holdChart(cluster, ref, asked.reason?.trim() || undefined)).summary;
    case 'resume':
      return (await resumeChart(cluster, ref)).summary;
    case 'rollback':
      return (await requestRollback(cluster, ref, asked)).summary;
  }
}

async function pendingPlanOf({ cluster, chart }: Variables): Promise<PlanView> {
  const plan = pendingPlan(chart);
  if (!plan) throw new Error(whyNoPlan(chart));
  const read = await readPlanDiff(cluster, chart, plan).then(objectDiffsIn, (error: unknown) => ({
    diffs: [],
    remarks: [],
    withoutDiff: errorLine(error),
  }));
  return { ...planView(chart, plan), ...read };
}

async function versionsOf({ cluster, chart }: Variables, plans: boolean): Promise<VersionsView> {
  const options = { plans, timeoutSeconds: SOURCE_TIMEOUT_SECONDS, onProgress: () => undefined };
  const [found] = await outdatedInCluster([chart], cluster, options);
  if (!found) throw new Error('its source could not be read');
  const { plans: candidates, ...row } = found;
  return { ...row, costs: candidates?.map((each) => ({ version: each.version, cost: costOf(each) })) };
}

function searchedText(entry: ReturnType<typeof activityOf>[number]): string {
  const words = entry.kind === 'Change' ? [entry.change.result, ...Object.values(entry.words)] : [entry.title];
  return [entry.key, entry.context, ...words].join(' ');
}

function answerError(error: Error, context: Context): Response {
  const answer = (text: string, code: ContentfulStatusCode): Response => context.json({ error: text }, code);
  if (error instanceof z.ZodError)
    return answer(`The ${error.issues[0]?.path.join('.') || 'request'} is not valid.`, 400);
  const text = errorLine(error);
  // The plugin's client and the runner's each have an error of their own.
  const isForbidden = 'code' in error && error.code === 403;
  return isForbidden
    ? answer(`You lack a right: ${text}`, 403)
    : answer(
        text.replace(/^./, (first) => first.toUpperCase()),
        422,
      );
}
