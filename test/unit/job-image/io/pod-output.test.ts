import { expect, test } from '@jest/globals';
import { PodOutput } from '../../../../job-image/src/io/pod-output.js';
import { Redactor } from '../../../../src/redaction/redactor.js';

test.each([
  ['a progress bar', `${'100%\r'.repeat(300)}FATAL`, `[...] ${'100% '.repeat(99)}FATAL`],
  ['an error that quotes an end of line', 'run.sh: migrate\r: not found', 'run.sh: migrate : not found'],
  ['an error that is wiped', 'FATAL\r    \r', 'FATAL'],
  ["Windows' end of line", 'one\r', 'one'],
  ['a secret that is written over', 'with Zq8vK2mPx7\rLw9RtB4nYc', 'with [redacted]'],
  ['a secret where it is cut', `${'-'.repeat(490)}Zq8vK2mPx7\rLw9RtB4nYc.`, `${'-'.repeat(490)}[redacted] [...]`],
])('a line of a log with %s', (_, line, shown) => {
  const redactor = new Redactor();
  redactor.hide(['Zq8vK2mPx7\rLw9RtB4nYc']);

  expect(new PodOutput(redactor, () => undefined).quoteLogLine(line)).toBe(shown);
});
