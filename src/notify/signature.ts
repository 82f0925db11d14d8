import { Webhook } from 'standardwebhooks';

/**
 * Returns the headers of Standard Webhooks. A receiver's library decodes the key as base64, with or without `whsec_`,
 * unless it is told to use the raw key. A key that can be read both ways gets two signatures, and either one is enough.
 */
export function signatureHeaders(body: string, id: string, key: string, now: number): Record<string, string> {
  const isBase64 = /^(whsec_.*|[A-Za-z\d+/]+={0,2})$/s.test(key);
  const secrets = [
    ...(isBase64 ? [Buffer.from(key.replace(/^whsec_/, ''), 'base64')] : []),
    ...(key.startsWith('whsec_') ? [] : [Buffer.from(key)]),
  ];
  const signatures = secrets
    .filter((secret) => secret.length > 0)
    .map((secret) => new Webhook(secret, { format: 'raw' }).sign(id, new Date(now), body));
  return {
    'webhook-id': id,
    'webhook-timestamp': String(Math.floor(now / 1000)),
    'webhook-signature': signatures.join(' '),
  };
}
