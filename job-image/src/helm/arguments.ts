/** Helm's command line as the controller wrote it, read once. */
import { DRY_RUN_FLAGS, POST_RENDERER_FLAG, type RunnerRequest } from '../../../src/api/runner.js';

export const HISTORY_FLAG = '--history-max=';
export const VERSION_FLAG = '--version=';
const VALUES_FLAG = '--values=';

export interface ChartArguments {
  /** An `Alias` begins with a repository that the image knows. */
  kind: 'Registry' | 'Remote' | 'Path' | 'Alias';
  name: string;
  /** The version or range, or "". */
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
  valuesFiles: string[];
  waits: boolean;
  /** 0 is no limit. */
  maxHistory: number;
  createsNamespace: boolean;
  /** Whether the objects go through the runner's post-renderer. */
  isPatched: boolean;
}

export function parseArguments(all: string[], { chartArgCount }: RunnerRequest): Arguments {
  const valuesOf = (flag: string): string[] =>
    all.flatMap((arg) => (arg.startsWith(flag) ? arg.slice(flag.length) : []));
  // After `uninstall NAME`, `upgrade --install NAME` or `rollback NAME REVISION`.
  const start = all[0] === 'uninstall' ? 2 : 3;
  const [name = '', ...fetchFlags] = all.slice(start, start + chartArgCount);
  return {
    all,
    revision: all[0] === 'rollback' ? all[2] : undefined,
    chart: {
      kind: kindOf(name, valuesOf('--repo=').length > 0),
      name,
      version: valuesOf(VERSION_FLAG)[0] ?? '',
      flags: fetchFlags.filter((flag) => !flag.startsWith(VERSION_FLAG)),
    },
    flags: all.slice(start + chartArgCount).filter((flag) => !DRY_RUN_FLAGS.includes(flag)),
    valuesFiles: valuesOf(VALUES_FLAG),
    waits: all.includes('--wait'),
    maxHistory: Number(valuesOf(HISTORY_FLAG)[0] ?? 0),
    createsNamespace: all.includes('--create-namespace'),
    isPatched: all.includes(POST_RENDERER_FLAG),
  };
}

function kindOf(name: string, hasRepo: boolean): ChartArguments['kind'] {
  if (name.startsWith('oci://')) return 'Registry';
  if (hasRepo || /^[\w+.-]+:\/\//.test(name)) return 'Remote';
  return name.startsWith('/') ? 'Path' : 'Alias';
}
