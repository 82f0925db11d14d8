/** Small requests to a chart's source, with the certificates and the proxy that Helm would use. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { rootCertificates } from 'node:tls';
import { HttpProxyAgent, HttpsProxyAgent } from 'hpagent';
import type { ChartLocation } from '../../../src/api/runner/request.js';
import { proxyFor } from '../../../src/api/syntax/proxy.js';
import { Failure } from './failure.js';
import { withTimeout } from './timeout.js';

const LIMITS = { maxBytes: 16 * 2 ** 20, timeoutMs: 60_000 };
const MAX_REDIRECTS = 5;
const SYSTEM_CERTIFICATES = '/etc/ssl/certs';
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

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
  readonly #limits: typeof LIMITS;

  constructor(location: ChartLocation, env: NodeJS.ProcessEnv, stopping: AbortSignal, limits = LIMITS) {
    this.#limits = limits;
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
    const { maxBytes, timeoutMs } = this.#limits;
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
      signal: withTimeout(this.#stopping, timeoutMs),
    };
    const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
      (isSecure ? https : http).request(url, options, resolve).on('error', reject).end(form?.toString());
    });
    const chunks: Buffer[] = [];
    let bytes = 0;
    for await (const chunk of response as AsyncIterable<Buffer>) {
      if ((bytes += chunk.length) > maxBytes) throw new Error(`its answer has over ${maxBytes} bytes`);
      chunks.push(chunk);
    }
    return { url, code: response.statusCode ?? 0, headers: response.headers, body: Buffer.concat(chunks) };
  }

  #tls(): https.RequestOptions {
    const { files, insecureSkipTLSVerify } = this.#location;
    return {
      ca: read(files.ca) ?? systemCertificates(this.#env),
      cert: read(files.clientCertificate),
      key: read(files.clientKey),
      rejectUnauthorized: !insecureSkipTLSVerify,
    };
  }
}

/** Helm trusts a bundle, and each file in some folders. */
function systemCertificates({ SSL_CERT_FILE, SSL_CERT_DIR }: NodeJS.ProcessEnv): string[] {
  const folders = (SSL_CERT_DIR || SYSTEM_CERTIFICATES).split(':').filter((folder) => existsSync(folder));
  const paths = folders.flatMap((folder) => readdirSync(folder).map((name) => `${folder}/${name}`));
  const texts = [SSL_CERT_FILE || `${SYSTEM_CERTIFICATES}/ca-certificates.crt`, ...paths].map(read);
  const certificates = new Set(texts.flatMap((text) => text?.match(CERTIFICATE) ?? []));
  return [...(certificates.size > 0 ? certificates : rootCertificates)];
}

function read(path = ''): string | undefined {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return undefined;
  }
}
