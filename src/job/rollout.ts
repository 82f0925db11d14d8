/** The fields that say how a rollout is judged. Both functions throw InvalidInput. */
import { compile, HEALTH_EXPRESSIONS } from '../api/cel.js';
import { parseDuration } from '../api/duration.js';
import type { Spec } from '../api/spec/spec.js';
import { InvalidInput } from './invalid.js';

const MAX_SOAK_SECONDS = 3600;

/** In seconds. */
export function soakOf({ soak }: Spec): number | undefined {
  const seconds = parseDuration(soak ?? '');
  if (soak === undefined || (seconds && seconds <= MAX_SOAK_SECONDS)) return seconds;
  const rule = 'must be whole seconds or a duration such as 10m, above zero and at most 1h';
  throw new InvalidInput('InvalidSpec', 'spec.soak', rule);
}

export function checkHealthRules({ healthCheckExprs = [] }: Spec): void {
  for (const [index, rule] of healthCheckExprs.entries()) {
    for (const name of HEALTH_EXPRESSIONS.filter((each) => each === 'current' || rule[each])) {
      try {
        compile(rule[name] ?? '');
      } catch (error) {
        const field = `spec.healthCheckExprs[${index}].${name}`;
        throw new InvalidInput('InvalidSpec', field, `does not compile: ${(error as Error).message}`);
      }
    }
  }
}
