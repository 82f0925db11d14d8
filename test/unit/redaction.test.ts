import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { Redactor } from '../../src/redaction/redactor.js';
import { secretsIn } from '../../src/redaction/secrets.js';
import { SEEDED } from './builders.js';

function hiding(...secrets: string[]) {
  const redactor = new Redactor();
  redactor.hide(secrets);
  return redactor;
}

test.each([
  ['as it is', 'hunter2', 'hunter2'],
  ['in base64', 'hunter2', 'aHVudGVyMg=='],
  ['in JSON', 'a"b\\c', String.raw`a\"b\\c`],
  ['in JSON inside JSON', 'a"bcd', String.raw`a\\\"bcd`],
  ["in Go's JSON", 'a<b&c', String.raw`a\u003cb\u0026c`],
  ["in YAML's single quotes", "it's: me", "it''s: me"],
  ['in a URL', 'p@ss word', 'p%40ss%20word'],
  ['a line at a time', 'first\n  second\n', 'second'],
])('a secret is hidden %s', (_, secret, printed) => {
  expect(hiding(secret).redact(`(${printed})`)).toBe('([redacted])');
});

test.each(['abc', 'true', 'error'])('%j is not worth hiding', (word) => expect(hiding(word).redact(word)).toBe(word));

test('secrets that overlap leave no part of either', () => {
  expect(hiding('abcdef', 'defghi').redact('(abcdefghi)')).toBe('([redacted])');
});

test('the data of a quoted Secret is hidden, though none of it is known', () => {
  expect(hiding().redact('{"data":{"a":"b2xk"},"kind":"Secret"}')).toBe('{"data":{[redacted]},"kind":"Secret"}');
});

test('a tail that starts inside a secret loses the rest of it, and any other loses nothing', () => {
  expect(hiding('correct-horse').redactTail('t-horse, correct-horse')).toBe('[redacted], [redacted]');
  expect(hiding('correct-horse').redactTail('correction')).toBe('correction');
});

test('no secret survives in any text, or at any offset of that text in base64', () => {
  const secret = fc.stringMatching(/^[A-Z0-9"\\<]{12,30}$/);
  const property = fc.property(fc.string(), secret, fc.string(), (before, word, after) => {
    const text = before + word + after;
    expect(hiding(word).redact(text)).not.toContain(word);
    const left = hiding(word).redact(btoa(text)).replace('[redacted]', '');
    // At most two bytes at each end share their group of three with a neighbour.
    expect(btoa(text).length - left.length).toBeGreaterThanOrEqual(((word.length - 4) * 4) / 3);
  });
  fc.assert(property, SEEDED);
});

test.each<[string, string | Buffer, string]>([
  ['a nested value', 'a:\n  - b: hunter2', 'hunter2'],
  ['a value in a second document', 'a: 1\n---\nb: hunter2', 'hunter2'],
  ['a value that reads as an alias', 'a: *hunter2', 'hunter2'],
  ['a value that reads as a map', 'a: {hunter2}', 'hunter2'],
  ['a number as Helm prints it', 'a: 12345678', '1.2345678e+07'],
  ['a value between CRs', 'a: hunter2\rb: x\r', 'hunter2'],
  ['a value in UTF-16', Buffer.from('\ufeffa: hunter2', 'utf16le'), 'hunter2'],
  ['a value in big-endian UTF-16', Buffer.from('\ufeffa: hunter2', 'utf16le').swap16(), 'hunter2'],
])('%s is a secret', (_, content, secret) => expect(secretsIn('values.yaml', content)).toContain(secret));

test('a key is no secret', () => expect(secretsIn('values.yaml', 'password: x')).not.toContain('password'));

test("of a proxy's URL, only the password is a secret", () => {
  expect(secretsIn('HTTPS_PROXY', 'http://me:hunter2@proxy.test')).toEqual(['hunter2']);
});

test.each([
  ['pass! word', 'pass%21+word'],
  ['ab\u0001cdefgh', String.raw`ab\x01cdefgh`],
])('the secret %j is hidden as Go escapes it', (secret, printed) => {
  const redactor = new Redactor();
  redactor.hide([secret]);
  expect(redactor.redact(`<${printed}>`)).toBe('<[redacted]>');
});
