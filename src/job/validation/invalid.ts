import type { Field, Path } from './field.js';

/** What is wrong with one input. */
export interface Problem {
  path: Path;
  reason: 'InvalidSpec' | 'InvalidValues' | 'InvalidTemplate' | 'ReferenceMissing' | 'NotAllowed' | 'DottedKey';
  /** It names the field and the cause, and never quotes a value. */
  message: string;
  /** Whether the path is in the HelmChartConfig. */
  isInConfig?: boolean;
  /** The line of the field's text. */
  line?: number;
  /** What would settle it, if that is outside the HelmChart: an object, the variables, or a setting of the controller. */
  needs?: { object: string } | { variables: true } | { setting: string };
}

type Details = Pick<Problem, 'line' | 'needs'>;

export function problemAt(field: Field, reason: Problem['reason'], cause: string, details: Details = {}): Problem {
  const { path, isInConfig } = field;
  return { path, reason, message: `${String(field)}: ${cause}`, ...(isInConfig && { isInConfig }), ...details };
}

/** The user's input cannot become a Job. */
export class InvalidInput extends Error {
  readonly reason: Exclude<Problem['reason'], 'DottedKey'>;
  readonly problem: Problem;

  constructor(reason: InvalidInput['reason'], field: Field, cause: string, details?: Details) {
    const problem = problemAt(field, reason, cause, details);
    super(problem.message);
    this.reason = reason;
    this.problem = problem;
  }
}

/** It throws InvalidInput, and does not need any other to have passed. */
export type Check = () => unknown;

export interface Warning {
  reason: string;
  message: string;
}

export function checkSize(field: Field, bytes: number, limit: number): void {
  if (bytes > limit) throw new InvalidInput('InvalidSpec', field, `${bytes} bytes is over the limit of ${limit}`);
}

export const MAX_NESTING = 100;

export function tooDeep(field: Field): InvalidInput {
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

export function checkNesting(field: Field, value: unknown, depth = 0): void {
  if (typeof value !== 'object' || value === null) return;
  if (depth >= MAX_NESTING) throw tooDeep(field);
  for (const child of Object.values(value)) checkNesting(field, child, depth + 1);
}
