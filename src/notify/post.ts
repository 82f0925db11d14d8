/** Posts to a receiver. It avoids `fetch`, which costs 10 MiB and quotes the secret URL in its errors. */
import http from 'node:http';
import https from 'node:https';

const TIMEOUT_MS = 10_000;

export class DeliveryError extends Error {
  readonly isRetryable: boolean;

  constructor(message: string, isRetryable: boolean) {
    super(message);
    this.isRetryable = isRetryable;
  }
}

/** Redirects are not followed. `proxyEnv` needs Node 24. */
export function post(address: string, headers: Record<string, string>, body: string, proxyEnv: object): Promise<void> {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  const client = { 'http:': http, 'https:': https }[url?.protocol ?? ''];
  if (!url || !client) throw new DeliveryError('the entry url of its Secret is not an http or https URL', false);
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
      else reject(new DeliveryError(`it answered with the status ${code}`, code === 429 || code >= 500));
    };
    const failed = ({ code }: NodeJS.ErrnoException): void =>
      // A timeout is not retried, because the receiver may already have the message.
      reject(
        code === 'ABORT_ERR'
          ? new DeliveryError('it did not answer in time', false)
          : new DeliveryError(`it cannot be reached: ${code}`, true),
      );
    client.request(url, options, answered).on('error', failed).end(body);
  });
}
