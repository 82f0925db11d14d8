import { hasCode } from '../kube/transport.js';
import type { PassError } from './decide/observed.js';

export type Stage = PassError['stage'];

/** What observing and acting throw. */
export class Blocked extends Error implements PassError {
  readonly stage: Stage;
  readonly mayHaveLanded: boolean;
  /** When the HelmChart is due for another pass in spite of the error. */
  wakeAt?: number;

  constructor(stage: Stage, message: string, { cause, mayHaveLanded = false }: Details = {}) {
    super(message, { cause });
    this.stage = stage;
    this.mayHaveLanded = mayHaveLanded;
  }

  /** A conflict, or a HelmChart that has gone, only means that the cache was behind. */
  get isStale(): boolean {
    return (this.stage === 'Status' || this.stage === 'Finalizer') && hasCode(this.cause, 404, 409);
  }

  get isCrdOutdated(): boolean {
    return (
      this.stage === 'Status' &&
      hasCode(this.cause, 422) &&
      this.cause.message.startsWith('strict decoding error: unknown field')
    );
  }
}

interface Details {
  cause?: unknown;
  mayHaveLanded?: boolean;
}

/** An error that has a stage already keeps it. */
export function asBlocked(cause: unknown, stage: Stage, what: string): Blocked {
  return cause instanceof Blocked ? cause : new Blocked(stage, `${what}: ${(cause as Error).message}`, { cause });
}

/** For `catch`. */
export function blockedAt(stage: Stage, what: string): (cause: unknown) => never {
  return (cause) => {
    throw asBlocked(cause, stage, what);
  };
}
