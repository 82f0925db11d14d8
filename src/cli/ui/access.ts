/** Who may use the page's server. It acts with the user's credentials, and any web site can send requests to loopback. */
import { randomBytes, timingSafeEqual } from 'node:crypto';
import type { Context, MiddlewareHandler } from 'hono';
import { secureHeaders } from 'hono/secure-headers';

const [SELF, NONE] = [["'self'"], ["'none'"]];

export const CONTENT_POLICY = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: NONE,
    scriptSrc: SELF,
    styleSrc: SELF,
    imgSrc: SELF,
    connectSrc: SELF,
    baseUri: NONE,
    formAction: NONE,
    frameAncestors: NONE,
    requireTrustedTypesFor: ["'script'"],
  },
  strictTransportSecurity: false,
});

/** The token is sent in a header. A cookie would also go to every other port of this machine. */
export class Access {
  readonly token = randomText();
  port = 0;
  #ticket: string | undefined;

  newTicket(): string {
    return (this.#ticket = randomText());
  }

  /** The host keeps out a site whose name has been pointed at loopback, and the origin keeps out all others. */
  readonly ownOriginOnly: MiddlewareHandler = async (context, next) => {
    const [host = '', origin] = [context.req.header('host'), context.req.header('origin')];
    const isOwnHost = ['127.0.0.1', 'localhost'].some(
      (name) => host === `${name}:${this.port}` || (host === name && this.port === 80),
    );
    if (!isOwnHost || (origin !== undefined && origin !== `http://${host}`))
      return context.json({ error: 'This request is not from the page.' }, 403);
    context.header('Cache-Control', 'no-store');
    return next();
  };

  readonly tokenRequired: MiddlewareHandler = async (context, next) =>
    isSame(bearerOf(context), this.token) ? next() : refuse(context);

  readonly redeemTicket = (context: Context): Response => {
    if (!this.#ticket || !isSame(bearerOf(context), this.#ticket)) return refuse(context);
    this.#ticket = undefined;
    return context.json({ token: this.token });
  };
}

function randomText(): string {
  return randomBytes(32).toString('base64url');
}

function bearerOf(context: Context): string {
  return /^Bearer (.*)/.exec(context.req.header('authorization') ?? '')?.[1] ?? '';
}

function isSame(given: string, wanted: string): boolean {
  const [left, right] = [Buffer.from(given), Buffer.from(wanted)];
  return left.length === right.length && timingSafeEqual(left, right);
}

function refuse(context: Context): Response {
  return context.json({ error: 'Open the address that "kubectl helmchart ui" printed.' }, 401);
}
