/** Helm takes whatever follows a failed install for an upgrade, so the install's hooks would never run. All of this is pure. */
import { changedIn, type Survey } from '../objects/change.js';
import { differences, type Operation } from '../objects/json-patch.js';
import type { Live, Located } from '../objects/live.js';
import { bodyOf, nameOf } from '../objects/manifest.js';
import type { Stored } from './record/history.js';
import type { Hook } from './record/record.js';

/** Kubernetes merges the items of a list by these, so an item whose key has changed is another item. */
const MERGE_KEY = /\/\d+\/(name|port|containerPort|mountPath)$/;

/** The hooks that only an install runs, if the release is an install that has failed. */
export function missedHooks(base: Stored | undefined): Hook[] {
  const { first_deployed, last_deployed } = base?.record.info ?? {};
  if (base?.revision.status !== 'failed' || first_deployed !== last_deployed) return [];
  return (base.record.hooks ?? []).filter(({ events = [] }) =>
    ['pre', 'post'].some((when) => events.includes(`${when}-install`) && !events.includes(`${when}-upgrade`)),
  );
}

/** Why these hooks must not run a second time, if they must not. */
export function whyNotRepeated(hooks: Located[], live: Live): string | undefined {
  const existing = hooks.filter(({ id }) => live.has(id));
  // The gate spares a hook that holds data, but a password that was generated anew would no longer open it.
  const precious = existing.find((hook) => hook.kind === 'Secret');
  if (precious) return `that would replace ${nameOf(precious)}`;
  const inTheWay = existing.find(
    ({ metadata }) => metadata.annotations?.['helm.sh/hook-delete-policy']?.includes('before-hook-creation') === false,
  );
  return inTheWay && `${nameOf(inTheWay)} exists, and its delete policy does not let Helm replace it`;
}

/** A client-side install adopts an object as it is, and so cannot take a field out of it. */
export function whyNotAdopted(survey: Survey): string | undefined {
  const removes = ({ op, path, value }: Operation): boolean =>
    op === 'remove' || (op === 'replace' && (typeof value === 'object' || MERGE_KEY.test(path)));
  const shrinking = changedIn(survey).find(({ before, after }) =>
    differences(bodyOf(before), bodyOf(after)).some(removes),
  );
  return shrinking && `without server-side apply, only an upgrade can remove fields from ${nameOf(shrinking.after)}`;
}
