import type { RunnerReport } from '../../../src/api/runner.js';

/** The kubelet cuts a longer termination message, which would leave it unreadable. */
const MAX_BYTES = 4096;

/** The report as JSON, with its texts shortened as far as it takes to fit. The log has them whole. */
export function serialize(report: RunnerReport): string {
  for (let length = MAX_BYTES; ; length = Math.floor(length * 0.8)) {
    const json = JSON.stringify(report, (key, value: unknown) =>
      typeof value === 'string' && key !== 'removals' ? shorten(value, length) : value,
    );
    if (Buffer.byteLength(json) <= MAX_BYTES || length === 0) return json;
  }
}

/** An error says what failed at its start, and why at its end. */
function shorten(text: string, length: number): string {
  const half = Math.floor(length / 2);
  return text.length <= length ? text : `${text.slice(0, half)} [...] ${text.slice(text.length - half)}`;
}
