import { hasCode } from '../kube/transport.js';

/** What the controller was busy with. `Job` is the creation of a Job or of its files. */
export type Stage = 'Observe' | 'Inputs' | 'Finalizer' | 'Status' | 'Job' | 'Cancel' | 'Cleanup';

/** An error that ends a pass over a HelmChart. Its message is fit for status. */
export class Blocked extends Error {
  readonly stage: Stage;
  /** Whether the request got no clear answer, so that its write may happen all the same. */
  readonly mayHaveLanded: boolean;

  constructor(stage: Stage, message: string, { cause, mayHaveLanded = false }: Details = {}) {
    super(message, { cause });
    this.stage = stage;
    this.mayHaveLanded = mayHaveLanded;
  }

  /** A conflict, or a HelmChart that has gone, only means that the cache was behind. */
  get isStale(): boolean {
    return (this.stage === 'Status' || this.stage === 'Finalizer') && hasCode(this.cause, 404, 409);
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
