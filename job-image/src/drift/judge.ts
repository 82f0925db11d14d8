/** Which of the changes that an apply would make are drift. All of this is pure. */
import { isController } from '../objects/fields.js';
import { isUnder, type Operation } from '../objects/json-patch.js';
import { isFilledIn } from '../objects/kept-fields.js';
import { STAMPS } from '../objects/ownership.js';
import { changesIn, type Preview } from '../objects/preview.js';

const MAX_FIELDS = 5;

/** `overridden` are the managers that the spec gives no say. */
export function driftIn(preview: Preview, ignored: string[], overridden: string[]): Operation[] {
  const { live } = preview;
  const isAutoscaled = live.metadata.managedFields?.some(
    ({ subresource, manager }) => subresource === 'scale' && isController(manager, overridden),
  );
  const allowed = [...ignored, ...STAMPS, ...(isAutoscaled ? ['/spec/replicas'] : [])];
  return changesIn(preview).filter(
    (operation) => !isUnder(operation, allowed) && !isFilledIn(live, operation, overridden),
  );
}

/** Names the fields, and never their values. */
export function fieldsIn(operations: Operation[]): string {
  const paths = operations.slice(0, MAX_FIELDS).map(({ path }) => path);
  const more = operations.length - paths.length;
  return paths.join(', ') + (more > 0 ? `, and ${more} more fields` : '');
}
