/** The only call into the runner. It does what the job image's entrypoint does, in this process. */
import { Agent, request as httpsRequest } from 'node:https';
import { execute, serialize, type Endpoint } from '../../../job-image/src/index.js';
import { REQUEST_VARIABLE } from '../../../src/api/runner/request.js';
import type { Container, Exit } from './container.js';

export async function runRunner(
  container: Container,
  signal: AbortSignal,
  print: (line: string) => void,
): Promise<Exit> {
  const { root, env, account } = container;
  const { request } = JSON.parse(env[REQUEST_VARIABLE]);
  const agent = new Agent({ keepAlive: true, ca: account.ca });
  const endpoint = endpointOf(container, agent);
  const outcome = await execute(request, { env, root, endpoint, signal, output: { log: print, error: print } });
  agent.destroy();
  return { code: outcome.kind === 'Failed' ? 1 : 0, message: serialize(outcome) };
}

function endpointOf({ account }: Container, agent: Agent): Endpoint {
  return ({ body, path, ...call }) =>
    new Promise((resolve, reject) => {
      const length = body && { 'content-length': body.length };
      const headers = { ...call.headers, ...length, authorization: `Bearer ${account.token}` };
      httpsRequest(account.server + path, { ...call, agent, headers }, resolve)
        .on('error', reject)
        .end(body);
    });
}
