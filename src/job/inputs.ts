/** What shapes a release. A Job runs when this changes, and for no other change to the HelmChart. */
import type { HelmChart } from '../api/chart.js';
import { ANNOTATION } from '../api/names.js';
import { digest, digestFields } from './digest.js';
import { writtenSource } from './source.js';

export interface Digests {
  digest: string;
  /** Changes when a version range should be resolved anew. */
  sourceDigest: string;
  run?: string;
}

/** `lastRun` stands in for a `run` annotation that was removed, since removing it asks for nothing. */
export function digestsOf({ metadata, spec }: HelmChart, lastRun: string | undefined): Digests {
  const annotation = metadata.annotations?.[ANNOTATION.run];
  const run = annotation ? digest(annotation) : lastRun;
  const source = writtenSource(spec);
  const { valuesContent, set, setString, overrideManagers } = spec;
  return {
    digest: digestFields({ ...source, valuesContent, set, setString, overrideManagers }),
    sourceDigest: digestFields({ ...source, run }),
    run,
  };
}
