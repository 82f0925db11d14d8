import { Readable } from 'node:stream';
import { expect, test } from '@jest/globals';
import { linesOfLog } from '../../../../job-image/src/io/container-log.js';

const AT = '2027-01-02T09:21:12.456726806Z';
const LEFT_OUT = '[the rest is left out]';

/** In chunks that end inside lines and characters. */
function read(body: string) {
  const bytes = Buffer.from(body).subarray(0, 500_000);
  const size = bytes.length < 1000 ? 5 : 16_384;
  const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, i) =>
    bytes.subarray(i * size, (i + 1) * size),
  );
  return Readable.from(linesOfLog(Readable.from(chunks))).toArray();
}

test.each([
  ['no lines', '', []],
  ['lines, one of them empty', `${AT} one\n${AT} \n${AT}   two\n`, ['one', '', '  two']],
  ["a node's own time zone", '2027-01-02T10:21:12.456726806+01:00 one\n', ['one']],
  ['timestamps of its own', `${AT} ${AT} one\n`, [`${AT} one`]],
  ['no end to its last line', `${AT} one\n${AT} 🙂🙂`, ['one', '🙂🙂']],
  ['other ends of lines', `${AT} a\rb\u2028c\r\n`, ['a\rb\u2028c\r']],
  ['a line that the limit on bytes has cut', `${AT} one\n${AT} ${'x'.repeat(500_000)}`, ['one', LEFT_OUT]],
  ['a character that the limit has cut', `${AT} one\r\n${AT} ${'🙂'.repeat(200_000)}`, ['one\r', LEFT_OUT]],
  ['too many lines', `${AT} one\n`.repeat(300), [...Array(200).fill('one'), LEFT_OUT]],
])('a log with %s', async (_, body, lines) => {
  expect(await read(body)).toEqual(lines);
});

test.each([
  'unable to retrieve container logs for containerd://7ecc6db816cad8cd',
  'failed to try resolving symlinks in path "/var/log/pods/apps_web/main/0.log": no such file or directory',
])("the kubelet's answer is no log: %s", async (body) => {
  await expect(read(body)).rejects.toThrow(body);
});
