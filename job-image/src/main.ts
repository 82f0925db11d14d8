/** The job image's entrypoint. It takes Helm's arguments, and adds what the controller's request asks for. */
import { writeFileSync } from 'node:fs';
import { classify } from '../../src/api/helm-errors.js';
import { FOLDER, REQUEST_VARIABLE, type RunnerReport, type RunnerRequest } from '../../src/api/runner.js';
import { Api } from './io/api.js';
import { apply } from './actions/apply.js';
import { check } from './actions/check.js';
import { decrypt } from './io/decrypt.js';
import { Failure } from './failure.js';
import { withoutNeedlessCreate } from './helm/flags.js';
import { Helm } from './helm/process.js';
import { History } from './release/history.js';
import { Log } from './io/log.js';
import { plan } from './actions/plan.js';
import { serialize } from './io/report.js';
import { rollback } from './actions/rollback.js';
import { uninstall } from './actions/uninstall.js';

const ACTIONS = new Map(
  Object.entries({ Apply: apply, Uninstall: uninstall, Plan: plan, Check: check, Rollback: rollback }),
);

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

  const report: RunnerReport = { runner: 1, owned: false };
  try {
    const request = JSON.parse(requestText) as RunnerRequest;
    log.hide((request.secretVariables ?? []).map((name) => env[name] ?? ''));
    await log.hideSecretsIn(FOLDER.secrets);
    await decrypt(request);
    await log.hideSecretsIn(FOLDER.decrypted);

    const api = new Api(env);
    const run = {
      args: await withoutNeedlessCreate(api, request, args),
      request,
      api,
      helm,
      log,
      history: new History(api, request.release, env.HELM_DRIVER),
      report,
    };
    const action = ACTIONS.get(request.action);
    if (!action) throw new Failure(`this image's runner is too old for a ${request.action}`, 'Unsupported');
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
