/** Reads a container's log. */
import { text } from 'node:stream/consumers';
import { errorIn, noAnswer } from './api-error.js';
import type { Api } from './api.js';

/** For a log that is not followed. */
export const LOG_TIMEOUT_MS = 10_000;
const MAX_LINES = 200;
const MAX_BYTES = 500_000;
const LEFT_OUT = '[the rest is left out]';
const TIMESTAMP = /^\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d) /;

export interface Container {
  namespace: string;
  pod: string;
  name: string;
}

/** `query` is that of the API server's `log`. The lines are not redacted. */
export async function* readLog(
  api: Api,
  { namespace, pod, name }: Container,
  query: string,
  signal: AbortSignal,
): AsyncGenerator<string> {
  const options = `container=${name}&timestamps=true&limitBytes=${MAX_BYTES}&${query}`;
  const path = `/api/v1/namespaces/${namespace}/pods/${pod}/log?${options}`;
  const response = await api.endpoint({ method: 'GET', path, headers: {}, signal }).catch((error: Error) => {
    throw noAnswer(error);
  });
  if (response.statusCode !== 200) throw errorIn(response, await text(response), path);
  try {
    yield* linesOfLog(response);
  } finally {
    response.destroy();
  }
}

/** The kubelet answers 200 before it looks for the log. Its own error then differs from a log only in having no timestamp. */
export async function* linesOfLog(input: AsyncIterable<Buffer>): AsyncGenerator<string> {
  let count = 0;
  for await (const line of wholeLines(input)) {
    if (line === undefined || ++count > MAX_LINES) {
      yield LEFT_OUT;
      return;
    }
    if (count === 1 && !TIMESTAMP.test(line)) throw new Error(line);
    yield line.replace(TIMESTAMP, '');
  }
}

/** Undefined stands for what the limit on bytes has cut, since half a secret in it would not be found. */
async function* wholeLines(input: AsyncIterable<Buffer>): AsyncGenerator<string | undefined> {
  let rest = Buffer.alloc(0);
  let bytes = 0;
  for await (const chunk of input) {
    bytes += chunk.length;
    rest = Buffer.concat([rest, chunk]);
    const end = rest.lastIndexOf('\n');
    if (end >= 0) yield* rest.toString('utf8', 0, end).split('\n');
    rest = rest.subarray(end + 1);
  }
  if (bytes >= MAX_BYTES) yield undefined;
  else if (rest.length > 0) yield rest.toString();
}
