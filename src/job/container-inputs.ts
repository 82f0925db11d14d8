import type { Spelling } from '../api/runner/helm-arguments.js';
import { FOLDER } from '../api/runner/request.js';
import { SPEC } from './validation/field.js';
import { checkSize } from './validation/invalid.js';

/** A ConfigMap or a Secret holds 1 MiB. */
export const MAX_FILES_BYTES = 1_000_000;

export type Files = Record<string, string | Buffer>;

/** What a Job's container needs besides its arguments. */
export interface ContainerInputs {
  /** Mounted from a ConfigMap. */
  files: Files;
  /** Mounted from a Secret. */
  secrets: Files;
  /** As the kubelet reads them: see `literal`. */
  env: Record<string, string>;
  /** The `secrets` that are also environment variables of the same name. */
  secretEnv: string[];
}

export function combine(...parts: Partial<ContainerInputs>[]): ContainerInputs {
  const merge = <T>(maps: (Record<string, T> | undefined)[]): Record<string, T> =>
    Object.fromEntries(maps.flatMap((map) => Object.entries(map ?? {})));
  const files = merge(parts.map((part) => part.files));
  const secrets = merge(parts.map((part) => part.secrets));
  checkSize(SPEC.called('the values, chartContent and certificates together'), sizeOf(files), MAX_FILES_BYTES);
  checkSize(SPEC.called('the entries of all referenced Secrets together'), sizeOf(secrets), MAX_FILES_BYTES);
  return {
    files,
    secrets,
    env: merge(parts.map((part) => part.env)),
    secretEnv: parts.flatMap((part) => part.secretEnv ?? []),
  };
}

/** A file at a path in `FOLDER.files` or `FOLDER.secrets`. */
export function mounted(path: string, content: string | Buffer): Partial<ContainerInputs> {
  const name = path.slice(path.lastIndexOf('/') + 1);
  return { [path.startsWith(FOLDER.secrets) ? 'secrets' : 'files']: { [name]: content } };
}

/** Environment variables whose values stay out of the Job's spec. */
export function secretVariables(variables: Files): Pick<ContainerInputs, 'secrets' | 'secretEnv'> {
  return { secrets: variables, secretEnv: Object.keys(variables) };
}

/** The kubelet expands $(VAR) and $$ in args and env. This keeps a text as it is. */
export function literal(text: string): string {
  return text.replaceAll('$', () => '$$');
}

export const FOR_KUBELET: Spelling = { text: literal, variable: (name) => `$(${name})` };

function sizeOf(files: Files): number {
  return Object.values(files).reduce((sum, content) => sum + Buffer.byteLength(content), 0);
}
