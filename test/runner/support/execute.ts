/** The only call into the runner. It does what the job image's entrypoint does, in this process. */
import { writeFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { Agent, request as httpsRequest } from 'node:https';
import { join } from 'node:path';
import { apply } from '../../../job-image/src/actions/apply.js';
import { check } from '../../../job-image/src/actions/check.js';
import { plan } from '../../../job-image/src/actions/plan.js';
import { rollback } from '../../../job-image/src/actions/rollback.js';
import { uninstall } from '../../../job-image/src/actions/uninstall.js';
import { contentDigestOf } from '../../../job-image/src/chart/archive.js';
import { Helm } from '../../../job-image/src/helm/process.js';
import { Api } from '../../../job-image/src/io/api.js';
import { answerIn, type Endpoint } from '../../../job-image/src/io/endpoint.js';
import { Log } from '../../../job-image/src/io/log.js';
import { Programs } from '../../../job-image/src/io/programs.js';
import { serialize } from '../../../job-image/src/io/report.js';
import { open } from '../../../job-image/src/open.js';
import { errorReport } from '../../../job-image/src/outcome.js';
import { History } from '../../../job-image/src/release/history.js';
import type { Run } from '../../../job-image/src/run.js';
import { FOLDER, REQUEST_VARIABLE, type RunnerReport } from '../../../src/api/runner.js';
import type { Container, Exit } from './container.js';

const ACTIONS = { Apply: apply, Uninstall: uninstall, Plan: plan, Check: check, Rollback: rollback };

/** Where the arguments name a file. Any other text that looks like such a path is a value. */
const FILE_ARGUMENT = new RegExp(
  `^(|--(?:values|ca-file|cert-file|key-file|keyring|registry-config)=|--set-file=.*=)((?:${Object.values(FOLDER).join('|')})/[^/]+)$`,
  's',
);

export async function runRunner(
  container: Container,
  signal: AbortSignal,
  print: (line: string) => void,
): Promise<Exit> {
  const { root, account } = container;
  const env: NodeJS.ProcessEnv = { ...container.env, KUBECONFIG: writeKubeconfig(container) };
  const argv = container.args.map((arg) => arg.replace(FILE_ARGUMENT, (_, flag, path) => flag + root + path));
  const request = { ...JSON.parse(env[REQUEST_VARIABLE]), root };
  const agent = new Agent({ keepAlive: true, ca: account.ca });
  const api = new Api(endpointOf(container, agent));
  const log = new Log({ log: print, error: print });
  const report: RunnerReport = { runner: 1, reviews: true, owned: false };
  let run: Run | undefined;
  try {
    log.hide((request.secretVariables ?? []).map((name: string) => env[name] ?? ''));
    const helm = new Helm(env, log, signal);
    const programs = new Programs(env, request.timeoutSeconds, signal);
    const history = new History(api, request.release, env.HELM_DRIVER);
    run = await open(argv, { request, api, helm, programs, log, history, report });
    await ACTIONS[request.action.split('+')[0]](run);
  } catch (error) {
    const chart = run?.source.fetched;
    report.error = errorReport(error, chart?.files);
    report.tried = chart && {
      chartVersion: chart.version,
      chartDigest: chart.content ?? contentDigestOf(chart.files),
      commit: chart.commit,
    };
    log.error(`The Job failed: ${report.error.message}`);
  }
  agent.destroy();
  return { code: report.error ? 1 : 0, message: serialize(log.redacted(report)) };
}

function endpointOf({ account }: Container, agent: Agent): Endpoint {
  return async ({ body, path, ...call }) => {
    const headers = { ...call.headers, Authorization: `Bearer ${account.token}` };
    const response = new Promise<IncomingMessage>((resolve, reject) => {
      httpsRequest(account.server + path, { ...call, agent, headers }, resolve)
        .on('error', reject)
        .end(body);
    });
    return answerIn(await response);
  };
}

/** In a pod, Helm finds the same in the files of the ServiceAccount. */
function writeKubeconfig({ root, account: { server, ca, token, namespace } }: Container) {
  const path = join(root, 'kubeconfig');
  const config = {
    clusters: [{ name: 'job', cluster: { server, 'certificate-authority-data': ca.toString('base64') } }],
    users: [{ name: 'job', user: { token } }],
    contexts: [{ name: 'job', context: { cluster: 'job', user: 'job', namespace } }],
    'current-context': 'job',
  };
  writeFileSync(path, JSON.stringify(config), { mode: 0o600 });
  return path;
}
