/** The fields that say how a rollout is judged. */
import type { Spec } from '../../api/spec/spec.js';
import { compile, HEALTH_EXPRESSIONS } from '../../api/syntax/cel.js';
import { parseDuration } from '../../api/syntax/duration.js';
import { SPEC } from './field.js';
import { InvalidInput, type Check } from './invalid.js';

const MAX_SOAK_SECONDS = 3600;

/** In seconds. Throws InvalidInput if it cannot be used. */
export function soakOf({ soak }: Spec): number | undefined {
  const seconds = parseDuration(soak ?? '');
  if (soak === undefined || (seconds && seconds <= MAX_SOAK_SECONDS)) return seconds;
  const rule = 'must be whole seconds or a duration such as 10m, above zero and at most 1h';
  throw new InvalidInput('InvalidSpec', SPEC.at('soak'), rule);
}

export function healthRuleChecks({ healthCheckExprs = [] }: Spec): Check[] {
  return healthCheckExprs.flatMap((rule, index) =>
    HEALTH_EXPRESSIONS.filter((each) => each === 'current' || rule[each]).map((name) => () => {
      try {
        compile(rule[name] ?? '');
      } catch (error) {
        const field = SPEC.at('healthCheckExprs', index, name);
        throw new InvalidInput('InvalidSpec', field, `does not compile: ${(error as Error).message}`);
      }
    }),
  );
}
