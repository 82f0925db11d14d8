/** Which objects a rollout waits for, and by which rule. */
import { runInNewContext } from 'node:vm';
import type { RunnerOptions } from '../../../src/api/runner/request.js';
import type { Program } from '../../../src/api/syntax/cel.js';
import { hasOwnRule, healthOf, type Health, type Subject } from '../../../src/workloads/health.js';
import { isContainer } from '../objects/json-patch.js';
import { groupOf, isBuiltIn, isKind, type KubeObject } from '../objects/manifest.js';

/** The engine stops an expression then, whether it is in a loop or in a regular expression. */
const MAX_EVALUATION_MS = 1000;

type Rule = NonNullable<RunnerOptions['healthCheckExprs']>[number];

export type Judge = (object: Subject) => Health;

export function isJob(object: KubeObject): boolean {
  return isKind(object, 'batch', 'Job');
}

export function isAwaited(object: KubeObject, options: RunnerOptions): boolean {
  if (ruleFor(object, options)) return true;
  if (isJob(object)) return options.waitForJobs !== false;
  return isBuiltIn(object) ? hasOwnRule(object) : options.waitStrategy !== 'legacy';
}

export async function judgeFor(options: RunnerOptions): Promise<Judge> {
  if (!options.healthCheckExprs?.length) return healthOf;
  // Loaded late, with its parser.
  const { compile, HEALTH_EXPRESSIONS } = await import('../../../src/api/syntax/cel.js');
  const programs = new Map<string, Program>();
  const programOf = (text: string): Program => programs.get(text) ?? compile(text);

  const byRule = (rule: Rule, object: Subject): Health => {
    const self = withIntegers(object) as object;
    for (const name of HEALTH_EXPRESSIONS) {
      const text = rule[name];
      if (!text) continue;
      try {
        const program = programOf(text);
        programs.set(text, program);
        const evaluate = (): unknown => program({ ...self, self });
        const result: unknown = runInNewContext('evaluate()', { evaluate }, { timeout: MAX_EVALUATION_MS });
        if (result === true) return VERDICTS[name];
        if (result !== false) return { lack: `${FIELD} ${name} gives something other than true or false` };
      } catch (error) {
        const { code, message } = error as NodeJS.ErrnoException;
        if (code === 'ERR_SCRIPT_EXECUTION_TIMEOUT')
          return { lack: `${FIELD} ${name} takes more than a second to evaluate`, hasFailed: true };
        // Most often, its controller has yet to write the status that the expression reads.
        return { lack: `${FIELD} ${name} cannot be evaluated: ${message.split('\n')[0]}` };
      }
    }
    return { lack: `${FIELD} current is false` };
  };
  return (object) => {
    const rule = ruleFor(object as KubeObject, options);
    return healthOf(object, rule && (() => byRule(rule, object)));
  };
}

const FIELD = 'in healthCheckExprs,';

const VERDICTS = {
  inProgress: { lack: `${FIELD} inProgress is true`, isUpdating: true },
  failed: { lack: `${FIELD} failed is true`, hasFailed: true },
  current: {},
} satisfies Record<string, Health>;

/** One that names the kind comes before one for the whole group. */
function ruleFor(object: KubeObject, { healthCheckExprs = [] }: RunnerOptions): Rule | undefined {
  const ofGroup = healthCheckExprs.filter(({ apiVersion }) => groupOf({ ...object, apiVersion }) === groupOf(object));
  return ofGroup.find(({ kind }) => kind === object.kind) ?? ofGroup.find(({ kind }) => !kind);
}

/** CEL tells an integer from a double, and JSON does not. */
function withIntegers(value: unknown): unknown {
  if (Number.isInteger(value)) return BigInt(value as number);
  if (Array.isArray(value)) return value.map(withIntegers);
  if (!isContainer(value)) return value;
  const entries = Object.entries(value).filter(([, inner]) => inner !== undefined);
  return Object.fromEntries(entries.map(([key, inner]) => [key, withIntegers(inner)]));
}
