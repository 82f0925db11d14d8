/** Requests to the plugin's server. */
const TOKEN = 'token';

export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** Takes the token out of the address, or trades the ticket there for it. Storage is private to this port. */
export async function signIn(): Promise<void> {
  const given = new URLSearchParams(location.hash.slice(1));
  const [token, ticket] = [given.get('token'), given.get('ticket')];
  // An address that differs only in its token does not load the page again by itself.
  addEventListener('hashchange', () => /^#(token|ticket)=/.test(location.hash) && location.reload());
  if (!token && !ticket) return;
  history.replaceState(null, '', location.pathname + location.search);
  if (token) return localStorage.setItem(TOKEN, token);
  const answer = await fetch('/api/session', { method: 'POST', headers: { Authorization: `Bearer ${ticket}` } });
  if (answer.ok) localStorage.setItem(TOKEN, ((await answer.json()) as { token: string }).token);
}

export async function getJson<T>(path: string, signal?: AbortSignal): Promise<T> {
  return (await send(path, { signal })).json() as Promise<T>;
}

export async function postJson<T>(path: string, body: object): Promise<T> {
  return (await send(path, { method: 'POST', body: JSON.stringify(body) })).json() as Promise<T>;
}

/** The lines of an answer, in the batches in which they arrive. */
export async function* readLines(path: string, signal: AbortSignal): AsyncGenerator<string[]> {
  const reader = (await send(path, { signal })).body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = '';
  for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
    const lines = chunk.value.split('\n');
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? '';
    if (lines.length > 0) yield lines;
  }
}

async function send(path: string, init: RequestInit): Promise<Response> {
  const headers = { Authorization: `Bearer ${localStorage.getItem(TOKEN)}`, 'Content-Type': 'application/json' };
  const answer = await fetch(`/api${path}`, { ...init, headers }).catch((cause: unknown) => {
    throw new Error('The page cannot reach "kubectl helmchart ui".', { cause });
  });
  if (!answer.ok) throw new Refusal(answer.status, ((await answer.json()) as { error: string }).error);
  return answer;
}
