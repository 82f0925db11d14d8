import type { ChangeCounts, Findings, Standing } from '../../../src/api/runner/outcome.js';
import type { Presentation } from '../plan/present.js';

/** How an action has ended. One that throws has ended as `Failed`, with nothing but its cause. */
export type Ending =
  | ({ kind: 'Applied'; changed?: ChangeCounts } & Standing)
  | { kind: 'Unchanged' | 'Superseded' | 'Uninstalled' }
  | { kind: 'Planned'; presentation: Presentation }
  | ({ kind: 'Checked' } & Findings & Standing)
  | ({ kind: 'Failed'; cause: Error; rolledBack?: boolean } & Findings & Standing);
