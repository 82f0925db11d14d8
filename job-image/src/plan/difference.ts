/** What an upgrade does to one object. */
import { nameOf, type KubeObject } from '../objects/manifest.js';

export interface Difference {
  action: 'Add' | 'Change' | 'Remove';
  /** An object that is adopted changes, although no manifest of the release had it before. */
  before?: KubeObject;
  after?: KubeObject;
  /** The JSON Pointers of what changes in the live object, and is not as `before` has it. */
  fields?: string[];
  destructive?: boolean;
  /** How much is deleted along with it. */
  holds?: string;
  hook?: boolean;
}

export function subjectOf({ before, after }: Difference): string {
  const object = after ?? before;
  return object ? nameOf(object) : '';
}
