/** Passes Helm's requests on to the API server, and remembers what that has refused. */
import { text } from 'node:stream/consumers';
import PQueue from 'p-queue';
import { failureInfo } from '../../../src/api/status/reasons.js';
import { ApiError, errorIn, noAnswer } from '../io/api-error.js';
import type { Call, Endpoint } from '../io/endpoint.js';
import { Failure, reasonOf } from '../io/failure.js';
import type { Reply } from './relay.js';

/** Helm sends all objects of a kind at once, and each new connection costs a handshake. A watch counts until it begins. */
const MAX_CONNECTIONS = 8;
const MAX_REMEMBERED = 100;
/** Helm may cut or wrap the rest. */
const QUOTED_LENGTH = 100;
const JSON_TYPE = { 'content-type': 'application/json' };

export class Upstream {
  readonly #endpoint: Endpoint;
  readonly #queue = new PQueue({ concurrency: MAX_CONNECTIONS });
  #refusals: { method: string; error: ApiError }[] = [];

  constructor(endpoint: Endpoint) {
    this.#endpoint = endpoint;
  }

  async pass(call: Call): Promise<Reply> {
    const response = await this.#queue
      .add(() => this.#endpoint(call))
      .catch((error: Error) => Promise.reject(error instanceof ApiError ? error : noAnswer(error)));
    const { statusCode: code = 0, headers } = response;
    if (
      code < 400 ||
      code === 404 ||
      !headers['content-type']?.startsWith('application/json') ||
      headers['content-encoding']
    )
      return { code, headers, body: response };
    const body = await text(response);
    this.#remember(call, errorIn(response, body, call.path));
    return { code, headers, body };
  }

  /** Like `pass`, with a JSON answer that `edit` changes if it is a success. */
  async passEdited(call: Call, edit: (json: string) => string): Promise<Reply> {
    const reply = await this.pass({ ...call, headers: { ...JSON_TYPE, accept: 'application/json' } });
    if (reply.code >= 300 || typeof reply.body === 'string' || Buffer.isBuffer(reply.body)) return reply;
    return { code: reply.code, headers: JSON_TYPE, body: edit(await text(reply.body)) };
  }

  /** Tells Helm of an error that the API server gave the runner, or that it did not answer. */
  refuse(call: Call, error: ApiError): Reply {
    this.#remember(call, error);
    const reply = statusReply(error.code || 503, error.message);
    // With this, client-go tries again, as it would have after a broken connection.
    return call.method === 'GET' && error.code === 0
      ? { ...reply, headers: { ...JSON_TYPE, 'retry-after': '1' } }
      : reply;
  }

  /** Helm's failure, with the reason of the API server's answer that has caused it, if one has. */
  explain(failure: Failure): Failure {
    if (failure.reason) return failure;
    const isQuoted = ({ message }: ApiError): boolean => failure.message.includes(message.slice(0, QUOTED_LENGTH));
    const quoted = this.#refusals.map(({ error }) => error).filter(isQuoted);
    // An uninstall does not say why it could not delete an object.
    const unsaid = quoted.length > 0 ? undefined : this.#refusals.findLast(({ method }) => method === 'DELETE')?.error;
    if (unsaid) return new Failure(`${failure.message}: ${unsaid.message}`, unsaid.reason);

    const outage = quoted.find(({ reason }) => failureInfo(reason).retry === 'always');
    const isHooks = reasonOf(failure) === 'HookFailed';
    const cause = outage ?? (isHooks ? undefined : quoted.find(({ reason }) => reason !== 'HelmFailed'));
    return cause ? new Failure(failure.message, cause.reason) : failure;
  }

  #remember({ method }: Call, error: ApiError): void {
    this.#refusals = [...this.#refusals.slice(-MAX_REMEMBERED), { method, error }];
  }
}

export function statusReply(code: number, message = ''): Reply {
  const [status, reason] = code < 300 ? ['Success'] : ['Failure', code === 404 ? 'NotFound' : undefined];
  const body = JSON.stringify({ apiVersion: 'v1', kind: 'Status', status, reason, message, code });
  return { code, headers: JSON_TYPE, body };
}
