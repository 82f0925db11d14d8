/** What a command is, and what it is given. */
import type { Cluster } from '../../kube/cluster.js';
import { GOALS } from '../charts/wait.js';
import type { Screen } from '../output/text.js';

export interface FlagInfo {
  short?: string;
  /** What the help calls its value. A flag without one is a switch. */
  value?: string;
  /** What a shell may offer for that. */
  choices?: readonly string[];
  /** Whether it may be given several times. */
  repeats?: true;
  help: string;
}

export const FLAGS = {
  'all-namespaces': { short: 'A', help: 'Look in every namespace' },
  follow: { short: 'f', help: "Wait for the Job's pod, and print until Helm ends" },
  filename: { short: 'f', value: 'PATH', repeats: true, help: 'A file, a folder, or - for stdin. It may be repeated.' },
  from: { value: 'TOOL', choices: ['flux', 'argo', 'k3s'], help: 'flux, argo or k3s' },
  for: { value: 'STATE', choices: GOALS, help: 'Ready (default), AwaitingApproval or RolledBack' },
  timeout: { value: 'DURATION', help: 'When to give up, such as 90s (default 10m)' },
  hold: { help: 'Also hold the HelmChart, so that no change ends the rollback' },
  latest: { help: "Take the newest chart that the spec's range or Git ref allows" },
  repo: { value: 'URL', help: "The chart's repository: https://... or oci://..." },
  'cluster-admin': { help: 'Let charts install anything, anywhere in the cluster' },
  'service-account': { value: 'NAME', help: 'The name of the account (default helm-runner)' },
  'dry-run': { help: 'Print the objects as YAML, and create nothing' },
  variables: { value: 'NAMESPACE/NAME', help: "The ConfigMap that holds the cluster's variables" },
  'show-secrets': { help: 'Print secret values as they are' },
  'kube-version': { value: 'VERSION', help: 'The Kubernetes version that templates see' },
  'api-versions': { value: 'API', repeats: true, help: 'An API that templates see. It may be repeated.' },
  output: { short: 'o', value: 'FORMAT', choices: ['json'], help: 'json, for a program to read' },
  namespace: { short: 'n', value: 'NAME', help: "The namespace (default: the context's)" },
  context: { value: 'NAME', help: 'The kubeconfig context' },
  kubeconfig: { value: 'FILE', help: 'The kubeconfig file' },
  help: { short: 'h', help: 'Print help' },
} as const satisfies Record<string, FlagInfo>;

export const COMMON_FLAGS: Flag[] = ['namespace', 'context', 'kubeconfig', 'help'];

export type Flag = keyof typeof FLAGS;
type ValueOf<Info> = Info extends { repeats: true } ? string[] : Info extends { value: string } ? string : boolean;
export type Flags = { [F in Flag]?: ValueOf<(typeof FLAGS)[F]> };

export interface Invocation {
  args: string[];
  flags: Flags;
  namespace: string;
  screen: Screen;
  connect: (signal?: AbortSignal) => Cluster;
  /** Each `--context` that was given. All else here goes by the last. */
  contexts: string[];
  connectTo: (context: string, signal: AbortSignal) => { cluster: Cluster; namespace: string };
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
  /** What `-o` takes, if it is more than json. */
  formats?: string[];
  summary: string;
  details: string;
  /** The exit code of an error, if it is not 1. */
  errorCode?: number;
  /** Resolves to the exit code. */
  run(invocation: Invocation): Promise<number>;
}
