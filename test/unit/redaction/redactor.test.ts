import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { Redactor } from '../../../src/redaction/redactor.js';
import { secretsIn } from '../../../src/redaction/secrets.js';
import { SEEDED } from '../builders.js';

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
  ["with YAML's escape of an emoji", 'pass😀word', String.raw`pass\U0001F600word`],
  ["with YAML's escapes of control characters", 'a\x1bb\u0085c\x7fd', String.raw`a\eb\Nc\x7Fd`],
  ['with escaped surrogates', 'pass😀', String.raw`pass\ud83d\ude00`],
  ['in JSON three deep', 'a"b<c', String.raw`a\\\\\\\"b\\\\u003cc`],
  ['when it is folded', 'one two  three', 'one\n    two\n    \\ three'],
  ['in HTML', `a&b<c"d`, 'a&amp;b&lt;c&#34;d'],
  ["in a URL's path", 'pa ss/wo+rd@x', 'pa%20ss/wo+rd@x'],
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
  ['an octal', 'a: 012345670', '2739128'],
  ['a hexadecimal with underscores', 'a: -0X1f_2e3d', '-2.043453e+06'],
  ['a binary number', 'a: 0b1010101010101010', '43690'],
  ['a small number as Helm prints it', 'a: 0.00001234', '1.234e-05'],
  ['a large number in full', 'a: 12e22', '120000000000000000000000'],
  ['a value in base64', 'a: !!binary aHVudGVyMg==', 'hunter2'],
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

const PHRASE = 'correct horse battery staple';
const LONG = `${'k'.repeat(80)}: `;

test.each([
  ['its start', `${LONG}correct horse`, `${LONG}[redacted]`],
  ['its first word, after other text', `${LONG}p=correct`, `${LONG}p=[redacted]`],
  ['its middle', '  horse battery', '  [redacted]'],
  ['its end, before other text', '  battery staple@host', '  [redacted]@host'],
  ['its last word', '  staple"', '  [redacted]"'],
])('of a folded secret, the line with %s is redacted', (_, line, expected) => {
  expect(hiding(PHRASE).redact(line)).toBe(expected);
});

test.each([
  'correct',
  'staple',
  'this is correct',
  '  the horse battery',
  '  battery: low',
  `${LONG}horse`,
  'bad mind',
])('%j is no part of a folded secret, and stays', (line) => expect(hiding(PHRASE, 'admin').redact(line)).toBe(line));

test('a backslash before a secret does not disguise it', () => {
  expect(hiding('nightowl').redact('DOMAIN\\nightowl')).toBe('DOMAIN\\[redacted]');
});

test('a tail loses the rest of an escaped and folded secret, wherever it is cut', () => {
  const redactor = hiding('first😀second third fourth');
  const text = 'first\\U0001F600second\n  third fourth", more';
  for (let cut = 0; cut <= text.indexOf('urth'); cut++) {
    expect(redactor.redactTail(text.slice(cut))).toBe('[redacted]", more');
  }
});

test('a number in quotes is text, and has no other reading', () => {
  expect(secretsIn('values.yaml', 'a: "012345670"')).toEqual(['012345670']);
});

test.each([
  ['words', Array.from({ length: 50_000 }, (_, index) => `w${index}`).join(' ')],
  ['one word again and again', 'word '.repeat(50_000)],
  ['backslashes', `start${'\\'.repeat(200_000)}end`],
])('a large secret of %s takes no quadratic time', (_, secret) => {
  const redactor = hiding(secret);
  const started = process.cpuUsage();
  expect(redactor.redact(` ${secret.trim()}`)).toBe(' [redacted]');
  expect(process.cpuUsage(started).user).toBeLessThan(5_000_000);
});
