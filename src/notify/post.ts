/** One request to a receiver. Its URL is a secret, so no error here may quote it. `fetch` would, and costs 10 MiB. */
import http from 'node:http';
import https from 'node:https';

const TIMEOUT_MS = 10_000;

export class Undelivered extends Error {
  readonly mayPass: boolean;

  constructor(message: string, mayPass: boolean) {
    super(message);
    this.mayPass = mayPass;
  }
}

/** It follows no redirect. `proxyEnv` needs Node 24. */
export function post(address: string, headers: Record<string, string>, body: string, proxyEnv: object): Promise<void> {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  const client = { 'http:': http, 'https:': https }[url?.protocol ?? ''];
  if (!url || !client) throw new Undelivered('the entry url of its Secret is not an http or https URL', false);
  const options = {
    method: 'POST',
    headers: { 'Content-Type': 'application/json', 'User-Agent': 'helm-controller', ...headers },
    agent: new client.Agent({ proxyEnv } as object),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  };
  return new Promise((resolve, reject) => {
    const answered = (response: http.IncomingMessage): void => {
      const code = response.statusCode ?? 0;
      response.destroy();
      if (code >= 200 && code < 300) resolve();
      else reject(new Undelivered(`it answered with the status ${code}`, code === 429 || code >= 500));
    };
    const failed = ({ code }: NodeJS.ErrnoException): void =>
      // After a timeout it may have the message all the same, and would get it twice.
      reject(
        code === 'ABORT_ERR'
          ? new Undelivered('it did not answer in time', false)
          : new Undelivered(`it cannot be reached: ${code}`, true),
      );
    client.request(url, options, answered).on('error', failed).end(body);
  });
}
