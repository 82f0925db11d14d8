/** Helm's command line as the controller wrote it, read once. */
import { DRY_RUN_FLAGS, type RunnerRequest } from '../../../src/api/runner.js';

export const HISTORY_FLAG = '--history-max=';
export const VERSION_FLAG = '--version=';
const VALUES_FLAG = '--values=';

export interface ChartArguments {
  /** An `Alias` begins with a repository that the image knows. */
  kind: 'Registry' | 'Remote' | 'Git' | 'Path' | 'Alias';
  name: string;
  /** The version, range or Git ref, or "". */
  version: string;
  /** The rest of what it takes to fetch the chart. */
  flags: string[];
}

export interface Arguments {
  /** For a rollback or an uninstall, which run much as they are written. */
  all: string[];
  /** What a rollback goes to. */
  revision?: string;
  chart: ChartArguments;
  /** Those after the chart's own, without the ones that make a Plan or a Check a dry run. */
  flags: string[];
  /** The files that hold values, or one value. */
  valuesFiles: string[];
  waits: boolean;
  /** 0 is no limit. */
  maxHistory: number;
  createsNamespace: boolean;
  skipsHooks: boolean;
}

export function parseArguments(all: string[], request: RunnerRequest): Arguments {
  const { chartArgCount } = request;
  const valuesOf = (flag: string): string[] =>
    all.flatMap((arg) => (arg.startsWith(flag) ? arg.slice(flag.length) : []));
  // After `uninstall NAME`, `upgrade --install NAME` or `rollback NAME REVISION`.
  const start = all[0] === 'uninstall' ? 2 : 3;
  const [name = '', ...fetchFlags] = all.slice(start, start + chartArgCount);
  return {
    all,
    revision: all[0] === 'rollback' ? all[2] : undefined,
    chart: {
      kind: request.source?.isGit ? 'Git' : kindOf(name, valuesOf('--repo=').length > 0),
      name,
      version: valuesOf(VERSION_FLAG)[0] ?? '',
      flags: fetchFlags.filter((flag) => !flag.startsWith(VERSION_FLAG)),
    },
    flags: all.slice(start + chartArgCount).filter((flag) => !DRY_RUN_FLAGS.includes(flag)),
    valuesFiles: [...valuesOf(VALUES_FLAG), ...valuesOf('--set-file=').map((flag) => flag.replace(/^.*=/s, ''))],
    waits: all.includes('--wait'),
    maxHistory: Number(valuesOf(HISTORY_FLAG)[0] ?? 0),
    createsNamespace: all.includes('--create-namespace'),
    skipsHooks: all.includes('--no-hooks'),
  };
}

/** Those of the flags that have one of these names. */
export function only(flags: string[], ...names: string[]): string[] {
  return flags.filter((flag) => names.includes(flag.replace(/=.*/s, '')));
}

export function valueOf(flags: string[], name: string): string | undefined {
  return only(flags, name)[0]?.slice(name.length + 1);
}

function kindOf(name: string, hasRepo: boolean): ChartArguments['kind'] {
  if (name.startsWith('oci://')) return 'Registry';
  if (hasRepo || /^[\w+.-]+:\/\//.test(name)) return 'Remote';
  return name.startsWith('/') ? 'Path' : 'Alias';
}
