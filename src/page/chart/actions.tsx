/** Run, hold, resume and roll back. Each asks first. */
import { Pause, Play, RotateCw, Undo2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { ChartDetails } from '../../cli/ui/views.js';
import { nameIn } from '../data/charts.js';
import { Confirm } from '../parts/confirm.js';

type Action = 'run' | 'hold' | 'resume' | 'rollback';

export const READ_ONLY = 'You may view this HelmChart, but not change it.';

export function Actions({ chart }: { chart: ChartDetails }): ReactNode {
  const [asked, setAsked] = useState<Action>();
  const [reason, setReason] = useState('');
  const name = nameIn(chart.key);
  const previous = chart.release?.previousRevision;
  const common = { address: chart, onClose: () => setAsked(undefined) };
  if (!chart.mayPatch) return <p className="quiet">{READ_ONLY}</p>;
  return (
    <>
      <button onClick={() => setAsked('run')}>
        <RotateCw aria-hidden size={15} /> Run
      </button>
      <button onClick={() => setAsked(chart.hold ? 'resume' : 'hold')}>
        {chart.hold ? <Play aria-hidden size={15} /> : <Pause aria-hidden size={15} />} {chart.hold ? 'Resume' : 'Hold'}
      </button>
      <button
        disabled={!previous}
        title={previous ? undefined : 'No earlier good revision is known.'}
        onClick={() => setAsked('rollback')}
      >
        <Undo2 aria-hidden size={15} /> Roll back
      </button>
      {asked === 'run' && (
        <Confirm {...common} title={`Run ${name}?`} verb="Run" request={{ action: 'run' }}>
          <p>This applies the spec again now, even outside a window, and ends a rollback. It approves nothing.</p>
        </Confirm>
      )}
      {asked === 'hold' && (
        <Confirm {...common} title={`Hold ${name}?`} verb="Hold" request={{ action: 'hold', reason }}>
          <p>Only a rollback changes the release until someone resumes it. A running Job finishes.</p>
          <label>
            Reason <input value={reason} maxLength={200} onChange={({ target }) => setReason(target.value)} />
          </label>
        </Confirm>
      )}
      {asked === 'resume' && (
        <Confirm {...common} title={`Resume ${name}?`} verb="Resume" request={{ action: 'resume' }}>
          <p>Whatever has changed during the hold is then applied. The hold says: {chart.hold}</p>
        </Confirm>
      )}
      {asked === 'rollback' && previous && (
        <RollbackDialog chart={chart} revision={previous} onClose={common.onClose} />
      )}
    </>
  );
}

export function RollbackDialog(props: { chart: ChartDetails; revision: number; onClose: () => void }): ReactNode {
  // The one that the dialog opened with, even if a Job adds another meanwhile.
  const [revision] = useState(props.revision);
  const [hold, setHold] = useState(false);
  const title = `Roll ${nameIn(props.chart.key)} back to revision ${revision}?`;
  return (
    <Confirm
      address={props.chart}
      title={title}
      verb="Roll back"
      request={{ action: 'rollback', revision, hold }}
      onClose={props.onClose}
    >
      <p>The release stays there until someone edits its source or values, or runs it. No data is deleted.</p>
      <label className="check">
        <input type="checkbox" checked={hold} onChange={({ target }) => setHold(target.checked)} /> Also hold it, so
        that no edit ends the rollback
      </label>
    </Confirm>
  );
}
