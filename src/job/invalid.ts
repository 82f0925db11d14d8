/** The user's input cannot become a Job. The message names the field and the cause, and never quotes a value. */
export class InvalidInput extends Error {
  readonly reason: 'InvalidSpec' | 'InvalidValues' | 'InvalidTemplate' | 'ReferenceMissing' | 'NotAllowed';

  constructor(reason: InvalidInput['reason'], field: string, cause: string) {
    super(`${field}: ${cause}`);
    this.reason = reason;
  }
}

export interface Warning {
  reason: string;
  message: string;
}

export function checkSize(field: string, bytes: number, limit: number): void {
  if (bytes > limit) throw new InvalidInput('InvalidSpec', field, `${bytes} bytes is over the limit of ${limit}`);
}

export const MAX_NESTING = 100;

export function tooDeep(field: string): InvalidInput {
  return new InvalidInput('InvalidValues', field, `nested deeper than the limit of ${MAX_NESTING} levels`);
}

/** The function's result, or the InvalidInput that it throws. */
export function orInvalid<T>(compute: () => T): T | InvalidInput {
  try {
    return compute();
  } catch (error) {
    if (error instanceof InvalidInput) return error;
    throw error;
  }
}

export function checkNesting(field: string, value: unknown, depth = 0): void {
  if (typeof value !== 'object' || value === null) return;
  if (depth >= MAX_NESTING) throw tooDeep(field);
  for (const child of Object.values(value)) checkNesting(field, child, depth + 1);
}
