import type { ReactNode } from 'react';
import type { ChartDetails } from '../../cli/ui/views.js';
import { Age } from '../parts/badges.js';
import { Empty, Message, Notice } from '../parts/notices.js';

const TONES = { True: 'warn', False: 'good', Unknown: 'info' } as const;

/** The condition Drifted, and what the last check has found. */
export function Drift({ chart: { conditions, check } }: { chart: ChartDetails }): ReactNode {
  const condition = conditions.find(({ type }) => type === 'Drifted');
  if (!condition)
    return (
      <Empty title="Nothing looks for drift in this chart">
        Set <code>interval</code> and <code>driftPolicy</code> to have edits by hand found or repaired.
      </Empty>
    );
  const { count = 0, objects = [], errors = [], corrected } = check?.drift ?? {};
  return (
    <>
      <Notice tone={TONES[condition.status]} title={condition.reason}>
        <Message text={condition.message || 'The objects are as the chart has them.'} />
      </Notice>
      {check && (
        <section>
          <h2>
            The last check, <Age time={check.at} />
          </h2>
          <ul className="panel risks">
            <li>
              {check.error ??
                `${count === 1 ? '1 object had' : `${count} objects had`} drifted${corrected ? ', and that was repaired' : ''}.`}
            </li>
            {[...objects, ...errors].map((text, index) => (
              <li key={index}>
                <code>{text}</code>
              </li>
            ))}
          </ul>
        </section>
      )}
    </>
  );
}
