/** The outcome goes in the container's termination message. The kubelet cuts one that is too long, which ruins it. */
import type { RunnerOutcome } from '../../../src/api/runner/outcome.js';
import type { V1Pod } from '../../../src/kube/types.js';
import type { Api } from './api.js';

const MAX_BYTES = 4096;
/** All the containers of a pod share this equally. */
const POD_BYTES = 12_288;
/** An outcome that fits a pod with this many containers is not worth asking how many there are. */
const MANY_CONTAINERS = 12;
/** For an account that may not read its own pod. */
const LIKELY_CONTAINERS = 6;

/** The fields that are only for a person to read. */
const TEXTS = ['message', 'object', 'objects', 'errors', 'kept', 'untried', 'restarts'];
/** Lists lose their last entries before a text gets any shorter than this. */
const READABLE_LENGTH = 200;
const MAX_ENTRIES = 25;

/** `pod` is where the Job's own pod is, if that can be asked. */
export async function terminationMessageOf(outcome: RunnerOutcome, pod?: { api: Api; path: string }): Promise<string> {
  const isSmall = Buffer.byteLength(serialize(outcome)) <= POD_BYTES / MANY_CONTAINERS;
  const { spec } = (!isSmall && (await pod?.api.get<V1Pod>(pod.path).catch(() => undefined))) || {};
  return serialize(outcome, spec ? spec.containers.length + (spec.initContainers?.length ?? 0) : LIKELY_CONTAINERS);
}

/** The outcome as JSON, with its texts and lists shortened as far as it takes to fit. The log has them whole. */
export function serialize(outcome: RunnerOutcome, containers = 1): string {
  const maxBytes = Math.min(MAX_BYTES, Math.floor(POD_BYTES / containers));
  let [length, entries] = [MAX_BYTES, MAX_ENTRIES];
  for (;;) {
    const cut = (value: unknown): unknown => (typeof value === 'string' ? shorten(value, length) : value);
    const json = JSON.stringify(outcome, (key, value: unknown) => {
      if (key === 'inspection') return undefined;
      if (Array.isArray(value)) return value.slice(0, entries).map(cut);
      return TEXTS.includes(key) ? cut(value) : value;
    });
    if (Buffer.byteLength(json) <= maxBytes || length === 0) return json;
    if (length <= READABLE_LENGTH && entries > 1) entries--;
    else length = Math.floor(length * 0.8);
  }
}

/** An error says what failed at its start, and why at its end. */
function shorten(text: string, length: number): string {
  const half = Math.floor(length / 2);
  return text.length <= length ? text : `${text.slice(0, half)} [...] ${text.slice(text.length - half)}`;
}
