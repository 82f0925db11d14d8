/** Objects with the annotations that Helm acts on. */
import { refused } from './verbatim.js';

export const annotated = (object, annotations: object) => ({
  ...object,
  metadata: { ...object.metadata, annotations },
});

export const asHook = (events: string, object: object) => annotated(object, { 'helm.sh/hook': events });

/** It needs no pod to fail, since the API server refuses it. */
export const failingHook = (events: string, name: string) => asHook(events, refused(name));
/** A pod might clear the way for a change of an immutable field, so with this one such an upgrade is tried. */
export const failingPodHook = (events: string, name: string) =>
  asHook(events, { apiVersion: 'v1', kind: 'Pod', metadata: { name }, spec: { containers: [] } });
