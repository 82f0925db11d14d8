/** The expressions of `healthCheckExprs`. The controller compiles them to find mistakes, and the runner evaluates them. */
import { Environment } from '@marcbachmann/cel-js';

/** In the order in which they are asked. The first that is true wins. */
export const HEALTH_EXPRESSIONS = ['inProgress', 'failed', 'current'] as const;

export type Program = (variables: Record<string, unknown>) => unknown;

let environment: Environment | undefined;

/** Throws an error of one line if the text is no CEL, or can be neither true nor false. */
export function compile(expression: string): Program {
  environment ??= new Environment({
    unlistedVariablesAreDyn: true,
    homogeneousAggregateLiterals: false,
    enableOptionalTypes: true,
  });
  const { error, type } = environment.check(expression);
  if (error) throw new Error(error.message.split('\n')[0]);
  if (type !== 'bool' && type !== 'dyn') throw new Error(`it gives ${type}, and must give true or false`);
  return environment.parse(expression);
}
