/** The job image's entrypoint. It carries out the controller's request, and without one it is plain Helm. */
import { writeFileSync } from 'node:fs';
import type { RunnerOutcome } from '../../src/api/runner/outcome.js';
import { PROTOCOL, REQUEST_VARIABLE, type Envelope, type RunnerRequest } from '../../src/api/runner/request.js';
import { garbageCollectorSettings } from './helm/memory.js';
import { Helm } from './helm/process.js';
import { execute } from './index.js';
import { Api } from './io/api.js';
import { inCluster } from './io/endpoint.js';
import { Log } from './io/log.js';
import { serialize, terminationMessageOf } from './io/termination-message.js';

async function main(argv: string[], env: NodeJS.ProcessEnv): Promise<boolean> {
  const stopping = new AbortController();
  for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => stopping.abort());
  const text = env[REQUEST_VARIABLE];
  if (!text)
    return new Helm(env, new Log(), stopping.signal).run(argv).then(
      () => true,
      () => false,
    );

  const request = requestIn(text);
  if (!request) return refuse();
  const endpoint = inCluster(env);
  const outcome = await execute(request, { env, endpoint, signal: stopping.signal, output: console });
  const pod = { api: new Api(endpoint), path: `/api/v1/namespaces/${request.chart.namespace}/pods/${env.HOSTNAME}` };
  report(await terminationMessageOf(outcome, pod));
  return outcome.kind !== 'Failed';
}

function requestIn(text: string): RunnerRequest | undefined {
  const { protocol, request } = JSON.parse(text) as Partial<Envelope>;
  return protocol === PROTOCOL ? request : undefined;
}

function refuse(): boolean {
  const message = "The controller is from another release than this image's runner, which has changed nothing";
  const outcome: RunnerOutcome = { protocol: PROTOCOL, kind: 'Failed', error: { reason: 'Unsupported', message } };
  console.error(`The Job failed: ${message}`);
  report(serialize(outcome));
  return false;
}

function report(message: string): void {
  writeFileSync('/dev/termination-log', message);
}

const variables = { ...garbageCollectorSettings(process.constrainedMemory()), ...process.env };
void main(process.argv.slice(2), variables).then((hasSucceeded) => {
  process.exitCode = hasSucceeded ? 0 : 1;
});
