import { V1MicroTime, type V1Lease } from '@kubernetes/client-node';
import type { Lock, LockRecord } from '../runtime/election.js';
import { Resource, type Ref } from './resource.js';
import type { Transport } from './transport.js';

/** A Lease, as the lock of an election. */
export function leaseLock(transport: Transport, ref: Ref): Lock {
  const leases = (signal: AbortSignal): Resource<V1Lease> =>
    new Resource(transport, 'coordination.k8s.io/v1', 'leases', { signal });
  let last: V1Lease | undefined;

  return {
    async read(signal) {
      last = await leases(signal).get(ref);
      return last && recordOf(last);
    },

    async write(holder, durationMs, signal) {
      const now = new V1MicroTime();
      const { holderIdentity, acquireTime, leaseTransitions = 0 } = last?.spec ?? {};
      const isNew = !!holder && holder !== holderIdentity;
      const lease = {
        metadata: last?.metadata ?? ref,
        spec: {
          holderIdentity: holder,
          leaseDurationSeconds: durationMs / 1000,
          acquireTime: isNew ? now : acquireTime,
          renewTime: now,
          leaseTransitions: leaseTransitions + Number(isNew && !!last),
        },
      };
      last = await (last ? leases(signal).replace(ref, lease) : leases(signal).create(ref.namespace, lease));
      return recordOf(last);
    },
  };
}

function recordOf({ metadata, spec }: V1Lease): LockRecord {
  return { holder: spec?.holderIdentity ?? '', version: metadata?.resourceVersion ?? '' };
}
