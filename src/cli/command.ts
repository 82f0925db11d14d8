/** What a command is, and what it is given. */
import type { Cluster } from '../kube/cluster.js';
import type { Screen } from './output/text.js';

export const FLAGS = {
  'all-namespaces': { type: 'boolean', short: 'A', help: 'List the HelmCharts of every namespace' },
  follow: { type: 'boolean', short: 'f', help: "Wait for the Job's pod, and print until Helm ends" },
  for: { type: 'string', value: 'STATE', help: 'Ready (default), AwaitingApproval or RolledBack' },
  timeout: { type: 'string', value: 'DURATION', help: 'When to give up, such as 90s (default 10m)' },
  repo: { type: 'string', value: 'URL', help: "The chart's repository: https://... or oci://..." },
  output: { type: 'string', short: 'o', value: 'json', help: 'Print JSON' },
  namespace: { type: 'string', short: 'n', value: 'NAME', help: "The namespace (default: the context's)" },
  context: { type: 'string', value: 'NAME', help: 'The kubeconfig context' },
  kubeconfig: { type: 'string', value: 'FILE', help: 'The kubeconfig file' },
  help: { type: 'boolean', short: 'h', help: 'Print help' },
} as const;

export const COMMON_FLAGS: Flag[] = ['namespace', 'context', 'kubeconfig', 'help'];

export type Flag = keyof typeof FLAGS;
export type Flags = { [F in Flag]?: (typeof FLAGS)[F]['type'] extends 'string' ? string : boolean };

export interface Invocation {
  args: string[];
  flags: Flags;
  namespace: string;
  screen: Screen;
  connect: (signal?: AbortSignal) => Cluster;
  /** Writes the result, to stdout. */
  print: (text: string) => void;
  /** Writes what is only for a person, to stderr. */
  note: (text: string) => void;
  warn: (text: string) => void;
}

export interface Command {
  name: string;
  /** Optional ones are in brackets. */
  args: string[];
  flags: Flag[];
  summary: string;
  details: string;
  /** The exit code of an error, if it is not 1. */
  errorCode?: number;
  /** Resolves to the exit code. */
  run(invocation: Invocation): Promise<number>;
}
