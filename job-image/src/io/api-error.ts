/** The API server's refusals, and which of them pass. */
import { setTimeout as sleep } from 'node:timers/promises';

const DELAYS_MS = [250, 500, 1000, 2000, 4000];
const MAX_RETRY_AFTER_MS = 30_000;
/** The API server answers 500 for these too, but would say the same again. */
const LASTING = /typed (patch|live) object|webhook/;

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
  return error.code === 0 || error.code === 429 || (error.code >= 500 && !LASTING.test(error.message));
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
