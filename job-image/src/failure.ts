import { classify, type Step } from '../../src/api/helm-errors.js';
import type { FailureReason } from '../../src/api/reasons.js';

/** Why the Job fails. Without a reason, one is found from the step and the message. */
export class Failure extends Error {
  readonly reason: FailureReason | undefined;

  constructor(message: string, reason?: FailureReason) {
    super(message);
    this.reason = reason;
  }
}

/** Gives a failure that has no reason yet one that this step can have. */
export function inStep(step: Step, { message, reason }: Failure): Failure {
  return new Failure(message, reason ?? classify(message, step));
}

export async function during<T>(step: Step, work: Promise<T>): Promise<T> {
  return work.catch((error: unknown) => {
    throw error instanceof Failure ? inStep(step, error) : error;
  });
}
