/** Reads a container's log. */
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { errorIn } from './api-error.js';
import type { Api } from './api.js';

const MAX_LINES = 200;
const MAX_BYTES = 500_000;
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
  const response = await api.endpoint({ method: 'GET', path, headers: {}, signal });
  if (response.statusCode !== 200) throw errorIn(response, await text(response), path);
  try {
    yield* linesOfLog(response);
  } finally {
    response.destroy();
  }
}

/** The kubelet answers 200 before it looks for the log. Its own error then differs from a log only in having no timestamp. */
export async function* linesOfLog(input: Readable): AsyncGenerator<string> {
  let [lines, bytes] = [0, 0];
  for await (const line of createInterface({ input })) {
    if (lines === 0 && !TIMESTAMP.test(line)) throw new Error(line);
    bytes += Buffer.byteLength(line) + 2;
    // The limit on bytes may have cut this line, and a secret in it.
    const isOver = ++lines > MAX_LINES || bytes >= MAX_BYTES;
    yield isOver ? '[the rest is left out]' : line.replace(TIMESTAMP, '');
    if (isOver) return;
  }
}
