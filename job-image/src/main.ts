/** The job image's entrypoint. It takes Helm's arguments, and adds what the controller's request asks for. */
import { writeFileSync } from 'node:fs';
import { classify } from '../../src/api/helm-errors.js';
import { FOLDER, REQUEST_VARIABLE, SAFEGUARDS, type RunnerReport, type RunnerRequest } from '../../src/api/runner.js';
import { apply } from './actions/apply.js';
import { check } from './actions/check.js';
import { rollback } from './actions/rollback.js';
import { uninstall } from './actions/uninstall.js';
import { Source } from './chart/source.js';
import { Failure } from './failure.js';
import { chartArgsIn, withoutNeedlessCreate } from './helm/flags.js';
import { Helm } from './helm/process.js';
import { Api } from './io/api.js';
import { decrypt } from './io/decrypt.js';
import { Log } from './io/log.js';
import { serialize } from './io/report.js';
import { Cluster } from './objects/live.js';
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
  if (!action || !safeguards.every((each) => SAFEGUARDS.includes(each)))
    throw new Failure(`this image's runner is too old for a ${request.action}`, 'Unsupported');
  return { request, action };
}

async function main(args: string[], env: NodeJS.ProcessEnv): Promise<number> {
  const stopping = new AbortController();
  for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => stopping.abort());
  const log = new Log();
  const helm = new Helm(env.HELM_VERSION, log, stopping.signal);

  const requestText = env[REQUEST_VARIABLE];
  if (!requestText)
    return helm.run(args).then(
      () => 0,
      () => 1,
    );

  const report: RunnerReport = { runner: 1, reviews: true, owned: false };
  try {
    const { request, action } = readRequest(requestText);
    log.hide((request.secretVariables ?? []).map((name) => env[name] ?? ''));
    await log.hideSecretsIn(FOLDER.secrets);
    await decrypt(request);
    await log.hideSecretsIn(FOLDER.decrypted);

    const api = new Api(env);
    const run = {
      args: await withoutNeedlessCreate(api, request, args),
      source: new Source(helm, chartArgsIn(args, request)),
      request,
      api,
      cluster: new Cluster(api, request.release.namespace),
      helm,
      log,
      history: new History(api, request.release, env.HELM_DRIVER),
      report,
    };
    await action(run);
  } catch (error) {
    const { message } = error as Error;
    report.error = { reason: (error instanceof Failure && error.reason) || classify(message), message };
    log.error(`The Job failed: ${report.error.message}`);
  }
  writeFileSync('/dev/termination-log', serialize(log.redacted(report)));
  return report.error ? 1 : 0;
}

void main(process.argv.slice(2), process.env).then((code) => {
  process.exitCode = code;
});
