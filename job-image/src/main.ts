/** The job image's entrypoint. It takes Helm's arguments, and adds what the controller's request asks for. */
import { REQUEST_VARIABLE, SAFEGUARDS, type RunnerReport, type RunnerRequest } from '../../src/api/runner.js';
import { apply } from './actions/apply.js';
import { check } from './actions/check.js';
import { rollback } from './actions/rollback.js';
import { uninstall } from './actions/uninstall.js';
import { contentDigestOf } from './chart/archive.js';
import { Failure } from './failure.js';
import { Helm } from './helm/process.js';
import { patienceSeconds, watchProgress } from './helm/watchdog.js';
import { Api } from './io/api.js';
import { inCluster } from './io/endpoint.js';
import { Log } from './io/log.js';
import { Programs } from './io/programs.js';
import { writeReport } from './io/report.js';
import { open } from './open.js';
import { errorReport } from './outcome.js';
import { History } from './release/history.js';
import type { Run } from './run.js';

/** Loaded late, with the libraries that print a diff. */
const plan = async (run: Run): Promise<void> => (await import('./actions/plan.js')).plan(run);

const ACTIONS = new Map(
  Object.entries({ Apply: apply, Uninstall: uninstall, Plan: plan, Check: check, Rollback: rollback }),
);

function readRequest(text: string): { request: RunnerRequest; action: (run: Run) => Promise<void> } {
  const request = JSON.parse(text) as RunnerRequest;
  const [name = '', ...safeguards] = request.action.split('+');
  const action = ACTIONS.get(name);
  if (!action || !safeguards.every((each) => SAFEGUARDS.some((known) => known === each)))
    throw new Failure(`this image's runner is too old for a ${request.action}`, 'Unsupported');
  return { request, action };
}

async function main(argv: string[], env: NodeJS.ProcessEnv): Promise<number> {
  const stopping = new AbortController();
  for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => stopping.abort());
  const log = new Log();
  const helm = new Helm(env, log, stopping.signal);

  const requestText = env[REQUEST_VARIABLE];
  if (!requestText)
    return helm.run(argv).then(
      () => 0,
      () => 1,
    );

  const report: RunnerReport = { runner: 1, reviews: true, owned: false };
  let run: Run | undefined;
  try {
    const { request, action } = readRequest(requestText);
    log.hide((request.secretVariables ?? []).map((name) => env[name] ?? ''));
    const programs = new Programs(env, request.timeoutSeconds, stopping.signal);
    const api = new Api(inCluster(env));
    const history = new History(api, request.release, env.HELM_DRIVER);
    const progress = async (): Promise<string> => (await history.list())[0]?.metadata.resourceVersion ?? '';
    watchProgress(patienceSeconds(request.timeoutSeconds), progress, (why) => stopping.abort(why));
    run = await open(argv, { request, api, helm, programs, log, history, report });
    await action(run);
  } catch (error) {
    const chart = run?.source.fetched;
    report.error = errorReport(error as Error, chart?.files);
    report.tried = chart && {
      chartVersion: chart.version,
      chartDigest: chart.content ?? contentDigestOf(chart.files),
      commit: chart.commit,
    };
    log.error(`The Job failed: ${report.error.message}`);
  }
  await writeReport(log.redacted(report), run && { api: run.api, path: podPath(run.request, env) });
  return report.error ? 1 : 0;
}

function podPath({ chart }: RunnerRequest, env: NodeJS.ProcessEnv): string {
  return `/api/v1/namespaces/${chart.slice(0, chart.indexOf('/'))}/pods/${env.HOSTNAME}`;
}

void main(process.argv.slice(2), process.env).then((code) => {
  process.exitCode = code;
});
