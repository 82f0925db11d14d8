import { Readable } from 'node:stream';
import { expect, test } from '@jest/globals';
import { linesOfLog } from '../../../../job-image/src/io/container-log.js';

const AT = '2027-01-02T09:21:12.456726806Z';
const LEFT_OUT = '[the rest is left out]';

const read = (body: string) => Readable.from(linesOfLog(Readable.from(body))).toArray();

test.each([
  ['no lines', '', []],
  ['lines, one of them empty', `${AT} one\n${AT} \n${AT}   two\n`, ['one', '', '  two']],
  ["a node's own time zone", '2027-01-02T10:21:12.456726806+01:00 one\n', ['one']],
  ['timestamps of its own', `${AT} ${AT} one\n`, [`${AT} one`]],
  ['a progress bar', `${AT} 10%\r100%\n`, ['10%', '100%']],
  ['a line that the limit on bytes has cut', `${AT} one\n${AT} `.padEnd(500_000, 'x'), ['one', LEFT_OUT]],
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
