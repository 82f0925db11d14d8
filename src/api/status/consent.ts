/** Who has approved a plan, in the words that events, notifications and the plugin share. */
import type { Attempt } from './memory.js';
import type { Consent } from './plan.js';

export function describeConsent({ by, isInAdvance }: Consent): string {
  return isInAdvance ? 'in its manifest' : `by ${by ?? 'someone unnamed'}`;
}

/** A sentence, if the attempt applies a plan that was approved. */
export function approvalRemark(attempt: Attempt | undefined): string | undefined {
  const { id, consent } = attempt?.approved ?? {};
  return consent && `Plan ${id} was approved ${describeConsent(consent)}.`;
}
