/** Building blocks that say the same thing to zod and to the API server. */
import * as z from 'zod';
import { DURATION } from './syntax/duration.js';

/** A CEL rule, for `.meta()`: the API server checks it when a manifest is applied. */
export function rules(...list: { rule: string; message: string }[]): Record<string, unknown> {
  return { 'x-kubernetes-validations': list };
}

/** An object whose content is the user's business. */
export const freeForm = z.record(z.string(), z.unknown()).meta({ 'x-kubernetes-preserve-unknown-fields': true });

// Templated manifests write "" for a field that they do not set, so each of these allows it.
export const dnsLabel = z
  .string()
  .max(63)
  .regex(/^([a-z0-9]([-a-z0-9]*[a-z0-9])?)?$/);
export const dnsName = z
  .string()
  .max(253)
  .regex(/^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?$/);

export const timestamp = z.string().meta({ format: 'date-time' });

/** Whole seconds, or a Go duration. */
export const duration = z
  .union([z.int(), z.string()])
  .meta({ 'x-kubernetes-int-or-string': true, pattern: DURATION.source, maxLength: 32, minimum: 1 });

export const objectName = dnsName.min(1).describe("Its name, in the HelmChart's namespace.");
