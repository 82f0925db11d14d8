/** The API server's refusals, what they mean, and which of them pass. */
import type { IncomingMessage } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { classify } from '../../../src/api/runner/helm-errors.js';
import type { FailureReason } from '../../../src/api/status/reasons.js';

const DELAYS_MS = [250, 500, 1000, 2000, 4000];
const MAX_RETRY_AFTER_MS = 30_000;
/** The API server answers 500 for these too, but would say the same again. */
const LASTING = /typed (patch|live) object|webhook/;

/** The quota is being counted, or another write has just used it. Either is over in a moment. */
const BUSY_QUOTA = /cannot be fulfilled on resourcequotas|status unknown for quota/;

interface Status {
  message: string;
  details?: { causes?: { field?: string }[] };
}

interface Details {
  /** The fields that it finds invalid, as in `spec.ports[1].name`. */
  fields?: string[];
  retryAfter?: string;
}

/** `code` is 0 if there was no answer. */
export class ApiError extends Error {
  readonly code: number;
  readonly fields: string[];
  readonly retryAfterMs: number;

  constructor(code: number, message: string, { fields = [], retryAfter }: Details = {}) {
    super(message);
    this.code = code;
    this.fields = fields;
    this.retryAfterMs = 1000 * Number(retryAfter) || 0;
  }

  get reason(): FailureReason {
    const { code, message } = this;
    const told = classify(message, 'apply');
    if (told === 'WebhookFailed') return told;
    if (isTransient(this)) return 'APIUnavailable';
    return told === 'HelmFailed' && code === 403 ? 'Forbidden' : told;
  }
}

/** For an answer that is no success. */
export function errorIn({ statusCode = 0, headers }: IncomingMessage, body: string, path: string): ApiError {
  const isStatus = headers['content-type']?.startsWith('application/json');
  const { message, details } = isStatus ? (JSON.parse(body) as Status) : { message: `${path}: ${body.trim()}` };
  const fields = details?.causes?.flatMap(({ field }) => field ?? []);
  return new ApiError(statusCode, message, { fields, retryAfter: headers['retry-after'] });
}

export function noAnswer({ message }: Error): ApiError {
  return new ApiError(0, `The API server did not answer: ${message}`);
}

/** For `catch`: turns these answers into undefined, and throws any other error. */
export function unless(...codes: number[]): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof ApiError && codes.includes(error.code)) return undefined;
    throw error;
  };
}

export function isTransient(error: unknown): error is ApiError {
  if (!(error instanceof ApiError)) return false;
  const { code, message } = error;
  return code === 0 || code === 429 || (code >= 500 && !LASTING.test(message)) || BUSY_QUOTA.test(message);
}

/** Whether the API server has judged the request, and said no. */
export function isRefusal(error: unknown): error is ApiError {
  return error instanceof ApiError && !isTransient(error);
}

export async function retrying<T>(request: () => Promise<T>, wait: (ms: number) => Promise<void> = sleep): Promise<T> {
  for (const delay of DELAYS_MS) {
    try {
      return await request();
    } catch (error) {
      if (!isTransient(error)) throw error;
      await wait(Math.max(delay, Math.min(error.retryAfterMs, MAX_RETRY_AFTER_MS)));
    }
  }
  return request();
}
