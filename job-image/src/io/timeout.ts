/** Aborts with `signal`, or after `ms`. On Node 20, `AbortSignal.any` loses an `AbortSignal.timeout` to garbage collection. */
export function withTimeout(signal: AbortSignal, ms: number): AbortSignal {
  const expiry = new AbortController();
  setTimeout(() => expiry.abort(new Error(`no answer within ${ms} ms`)), ms).unref();
  return AbortSignal.any([signal, expiry.signal]);
}
