import { classify, type Step } from '../../../src/api/runner/helm-errors.js';
import type { DeployedRevision } from '../../../src/api/runner/outcome.js';
import type { FailureReason } from '../../../src/api/status/reasons.js';
import { ApiError } from './api-error.js';

/** Why the Job fails. One that has only a program's words gets its reason once, from the step that ran the program. */
export class Failure extends Error {
  readonly reason: FailureReason | undefined;

  constructor(message: string, reason?: FailureReason) {
    super(message);
    this.reason = reason;
  }
}

/** A newer change waits, and so the rollout is not watched to its end. That is no failure. */
export class Superseded extends Error {
  constructor() {
    super('Superseded by a newer change');
  }
}

/** Someone has run Helm by hand since the Job deployed this revision. The controller sees that in Helm's records. */
export class Displaced extends Error {
  readonly deployed: DeployedRevision;

  constructor(deployed: DeployedRevision) {
    super(`Someone else has changed the release since revision ${deployed.revision} was deployed.`);
    this.deployed = deployed;
  }
}

export function reasonOf(error: Error, step: Step = 'apply'): FailureReason {
  return ((error instanceof Failure || error instanceof ApiError) && error.reason) || classify(error.message, step);
}

export function inStep(step: Step, error: Error): Failure {
  return new Failure(error.message, reasonOf(error, step));
}

export async function during<T>(step: Step, work: Promise<T>): Promise<T> {
  return work.catch((error: unknown) => {
    throw error instanceof Failure ? inStep(step, error) : error;
  });
}

/** Returns the step's failure. An interruption is still thrown, since nothing may follow it. */
export function failureOf(step: Promise<unknown>): Promise<Failure | undefined> {
  return step.then(
    () => undefined,
    (error: unknown) => {
      if (error instanceof Failure && error.reason !== 'JobInterrupted') return error;
      throw error;
    },
  );
}
