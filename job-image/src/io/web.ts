/** Small requests to a chart's source, with the certificates and the proxy that Helm would use. */
import { existsSync, readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { rootCertificates } from 'node:tls';
import { HttpProxyAgent, HttpsProxyAgent } from 'hpagent';
import type { ChartLocation } from '../../../src/api/runner/request.js';
import { proxyFor } from '../../../src/api/syntax/proxy.js';
import { Failure } from './failure.js';

const TIMEOUT_MS = 60_000;
const MAX_REDIRECTS = 5;
const MAX_BYTES = 16 * 2 ** 20;
const SYSTEM_CERTIFICATES = '/etc/ssl/certs/ca-certificates.crt';

export interface Answer {
  /** Where it came from, after any redirect. */
  url: URL;
  code: number;
  headers: http.IncomingHttpHeaders;
  body: Buffer;
}

interface Question {
  headers?: Record<string, string>;
  /** By origin, so that none follows a redirect to another. */
  authorizations: Map<string, string>;
  /** It makes the request a POST, which follows no redirect. */
  form?: URLSearchParams;
}

export class Web {
  readonly #location: ChartLocation;
  readonly #env: NodeJS.ProcessEnv;
  readonly #stopping: AbortSignal;

  constructor(location: ChartLocation, env: NodeJS.ProcessEnv, stopping: AbortSignal) {
    this.#location = location;
    this.#env = env;
    this.#stopping = stopping;
  }

  async request(url: URL, question: Question, redirects = 0): Promise<Answer> {
    const answer = await this.#send(url, question).catch((error: Error) => {
      if (this.#stopping.aborted) throw new Failure('stopped while it asked the source', 'JobInterrupted');
      throw new Failure(`${url.origin} cannot be reached: ${error.message}`, 'SourceUnavailable');
    });
    const { location } = answer.headers;
    const isRedirect = answer.code >= 300 && answer.code < 400 && !question.form && redirects < MAX_REDIRECTS;
    return isRedirect && location ? this.request(new URL(location, url), question, redirects + 1) : answer;
  }

  async #send(url: URL, { headers, authorizations, form }: Question): Promise<Answer> {
    const isSecure = url.protocol === 'https:';
    if (!isSecure && !this.#location.plainHTTP) throw new Error('it has no TLS, and plainHTTP is not set');
    const proxy = proxyFor(url, this.#env);
    const authorization = authorizations.get(url.origin);
    const options = {
      ...(isSecure && this.#tls()),
      method: form ? 'POST' : 'GET',
      headers: {
        ...headers,
        ...(authorization && { authorization }),
        ...(form && { 'content-type': 'application/x-www-form-urlencoded' }),
      },
      agent: !!proxy && (isSecure ? new HttpsProxyAgent({ proxy }) : new HttpProxyAgent({ proxy })),
      signal: AbortSignal.any([this.#stopping, AbortSignal.timeout(TIMEOUT_MS)]),
    };
    const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
      (isSecure ? https : http).request(url, options, resolve).on('error', reject).end(form?.toString());
    });
    const chunks: Buffer[] = [];
    let bytes = 0;
    for await (const chunk of response as AsyncIterable<Buffer>) {
      if ((bytes += chunk.length) > MAX_BYTES) throw new Error(`its answer has over ${MAX_BYTES} bytes`);
      chunks.push(chunk);
    }
    return { url, code: response.statusCode ?? 0, headers: response.headers, body: Buffer.concat(chunks) };
  }

  #tls(): https.RequestOptions {
    const { files, insecureSkipTLSVerify } = this.#location;
    const read = (path = ''): string | undefined => (existsSync(path) ? readFileSync(path, 'utf8') : undefined);
    return {
      ca: read(files.ca ?? this.#env.SSL_CERT_FILE ?? SYSTEM_CERTIFICATES) ?? [...rootCertificates],
      cert: read(files.clientCertificate),
      key: read(files.clientKey),
      rejectUnauthorized: !insecureSkipTLSVerify,
    };
  }
}
