/** The questions to an OCI registry that Helm has no command for, such as which tags it has and where one leads. */
import { createHash } from 'node:crypto';
import { Failure } from '../io/failure.js';
import { Web, type Answer } from '../io/web.js';
import type { Means } from './means.js';
import { loginFor } from './registry-login.js';

const MAX_PAGES = 1000;
const MANIFEST = 'application/vnd.oci.image.manifest.v1+json, application/vnd.oci.image.index.v1+json';

/** Of an `oci://` address. `name` is without the tag and the digest. */
export function referenceIn(chart: string): {
  name: string;
  host: string;
  path: string;
  tag?: string;
  digest?: string;
} {
  const [, host = '', path = '', tag, digest] = /^oci:\/\/([^/]*)\/?([^:@]*)(?::([^@]*))?(?:@(.*))?$/.exec(chart) ?? [];
  return { name: `oci://${host}/${path}`, host, path, tag, digest };
}

export class Registry {
  readonly #means: Means;
  readonly #web: Web;
  readonly #host: string;
  readonly #path: string;
  readonly #root: URL;
  /** By origin. */
  readonly #authorizations = new Map<string, string>();

  constructor(means: Means, chart: string) {
    const { env, helm, request } = means;
    const { host, path } = referenceIn(chart);
    [this.#means, this.#host, this.#path] = [means, host, path];
    this.#web = new Web(request.location, env, helm.stopping);
    const scheme = request.location.plainHTTP ? 'http' : 'https';
    const address = `${scheme}://${host === 'docker.io' ? 'registry-1.docker.io' : host}/v2/${path}/`;
    if (!URL.canParse(address)) throw new Failure(`${chart} is not the address of a chart`, 'ChartNotFound');
    this.#root = new URL(address);
  }

  /** A tag cannot have a "+", so Helm writes one as "_". */
  async tags(): Promise<string[]> {
    const tags: string[] = [];
    let next: URL | undefined = new URL('tags/list', this.#root);
    for (let pages = 0; next && pages < MAX_PAGES; pages++) {
      const answer = await this.#get(next, 'application/json');
      const link = /<([^>]+)>\s*;\s*rel="?next/.exec(String(answer.headers.link))?.[1];
      for (const tag of jsonIn<{ tags?: string[] | null }>(answer).tags ?? [])
        tags.push(tag.replace(/^(v?\d+\.\d+\.[^_]+)_/, '$1+'));
      next = link ? new URL(link, answer.url) : undefined;
    }
    if (next) throw new Failure(`The registry has over ${MAX_PAGES} pages of tags`, 'SourceRefused');
    return tags;
  }

  async digestOf(tag: string): Promise<string> {
    const { body } = await this.#get(new URL(`manifests/${encodeURIComponent(tag)}`, this.#root), MANIFEST);
    return `sha256:${createHash('sha256').update(body).digest('hex')}`;
  }

  /** A chart's config is its Chart.yaml, as JSON. */
  async isDeprecated(version: string): Promise<boolean> {
    const read = async <T>(path: string, accept: string): Promise<T> =>
      jsonIn<T>(await this.#get(new URL(path, this.#root), accept));
    const tag = encodeURIComponent(version.replace('+', '_'));
    const { config } = await read<{ config?: { digest?: string } }>(`manifests/${tag}`, MANIFEST);
    const digest = /^sha256:\w+$/.exec(config?.digest ?? '')?.[0];
    return (await read<{ deprecated?: boolean }>(`blobs/${digest}`, '*/*')).deprecated === true;
  }

  async #get(url: URL, accept: string): Promise<Answer> {
    const ask = (): Promise<Answer> =>
      this.#web.request(url, { headers: { accept }, authorizations: this.#authorizations });
    const first = await ask();
    const authorization = first.code === 401 && (await this.#answerChallenge(first));
    if (authorization) this.#authorizations.set(first.url.origin, authorization);
    const answer = authorization ? await ask() : first;
    if (answer.code === 404) throw new Failure(`The registry has nothing at ${url.href}`, 'ChartNotFound');
    return checked(answer);
  }

  /** The login is for the registry that the spec names, and not for one that it redirects to. */
  async #answerChallenge({ headers, url }: Answer): Promise<string | undefined> {
    const { username, password, refreshToken } =
      url.origin === this.#root.origin ? await loginFor(this.#means, this.#host) : ({} as never);
    const basic = password ? `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}` : undefined;
    const challenge = headers['www-authenticate'] ?? '';
    const parameter = (name: string): string | undefined =>
      new RegExp(`\\b${name}="([^"]*)"`, 'i').exec(challenge)?.[1];
    const realm = parameter('realm') ?? '';
    if (!/^bearer/i.test(challenge) || !URL.canParse(realm)) return basic;

    const service = new URL(realm);
    const query = { service: parameter('service') ?? '', scope: parameter('scope') ?? `repository:${this.#path}:pull` };
    const form = refreshToken && {
      ...query,
      grant_type: 'refresh_token',
      refresh_token: refreshToken,
      client_id: 'helm',
    };
    for (const [name, value] of Object.entries(form ? {} : query)) service.searchParams.set(name, value);
    const authorizations = new Map(basic && !form ? [[service.origin, basic]] : []);
    const answer = await this.#web.request(service, {
      authorizations,
      form: form ? new URLSearchParams(form) : undefined,
    });
    const { token, access_token: accessToken = token ?? '' } = jsonIn<Record<string, string | undefined>>(
      checked(answer),
    );
    this.#means.log.hideWhole([accessToken]);
    return `Bearer ${accessToken}`;
  }
}

function checked(answer: Answer): Answer {
  if (answer.code === 200) return answer;
  const hint = [401, 403].includes(answer.code) ? '. It wants another login, or has no such chart' : '';
  const [, said] = /"message":\s*"((?:[^"\\]|\\.){1,2000})"/.exec(answer.body.toString()) ?? [];
  throw new Failure(
    `${answer.url.origin}${answer.url.pathname} answered with the status ${answer.code}${said ? ` (${said})` : ''}${hint}`,
    'SourceUnavailable',
  );
}

function jsonIn<T>({ body, url }: Answer): T {
  try {
    return (JSON.parse(body.toString()) ?? {}) as T;
  } catch {
    throw new Failure(
      `${url.origin}${url.pathname} did not answer with JSON, as a registry would`,
      'SourceUnavailable',
    );
  }
}
