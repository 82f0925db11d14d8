import type { FailureReason } from '../../src/api/reasons.js';

/** Why the Job fails. Without a reason, one is found from the message. */
export class Failure extends Error {
  readonly reason: FailureReason | undefined;

  constructor(message: string, reason?: FailureReason) {
    super(message);
    this.reason = reason;
  }
}
