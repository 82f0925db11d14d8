/** Builds the request body for each kind of receiver. */
import type { HelmChart } from '../api/chart.js';
import { keyOf } from '../api/key.js';
import { EVENTS, type Notice, type Receiver } from '../api/notifications.js';
import { selects } from '../api/syntax/selector.js';

type Event = (typeof EVENTS)[number];

/** Slack takes 3,000 characters in a section. */
const MAX_TEXT = 2900;
/** An alert ends by itself unless it is sent again within this time. */
const ALERT_LIFE_MS = 300_000;

const HEADLINES: Record<Event, string> = {
  failed: 'has failed',
  recovered: 'has recovered',
  deployed: 'is deployed',
  awaitingApproval: 'waits for approval',
  unhealthy: 'is unhealthy',
  drifted: 'has drifted',
  uninstalled: 'has uninstalled its release',
  dataDeleted: 'has deleted data',
  dataLeft: 'has left data in place',
};

const ROUTINE: Event[] = ['deployed', 'uninstalled', 'awaitingApproval'];

/** Returns undefined if the receiver does not subscribe to the notice. `now` is the time of sending. */
export function bodyFor(receiver: Receiver, chart: HelmChart, notice: Notice, now: number): object | undefined {
  const { format, events = EVENTS, selector = '', namespaces = [], cluster } = receiver;
  const { namespace, name, labels } = chart.metadata;
  if (!selects(selector, labels) || (namespaces.length > 0 && !namespaces.includes(namespace))) return undefined;
  const isWanted = (event: string): event is Event => events.some((each) => each === event);
  const headline = (event: Event): string =>
    `HelmChart ${keyOf(chart.metadata)} ${HEADLINES[event]}${cluster ? ` in ${cluster}` : ''}`;
  const message = notice.message.length > MAX_TEXT ? `${notice.message.slice(0, MAX_TEXT)} [...]` : notice.message;

  if (format === 'alertmanager') {
    const alert = (event: Event, startsAt: string, endsAt: number): object => ({
      labels: {
        alertname: `HelmChart${event.replace(/./, (letter) => letter.toUpperCase())}`,
        severity: ROUTINE.includes(event) ? 'info' : 'warning',
        chart_namespace: namespace,
        chart: name,
        source: 'helm-controller',
        cluster,
      },
      annotations: { summary: headline(event), description: message, reason: notice.reason },
      startsAt,
      endsAt: new Date(endsAt).toISOString(),
    });
    // Alertmanager has no alert for a recovery: the failure's alert ends instead.
    const begun = notice.events.filter(isWanted).filter((event) => event !== 'recovered');
    const alerts = [
      ...notice.ends.flatMap(({ kind, since }) => (isWanted(kind) ? alert(kind, since, Date.parse(notice.at)) : [])),
      ...begun.map((event) => alert(event, notice.at, now + ALERT_LIFE_MS)),
    ];
    return alerts.length > 0 ? alerts : undefined;
  }

  const event = notice.events.find(isWanted);
  if (!event) return undefined;
  if (format === 'slack') {
    // Plain text cannot hold mentions or links. `text` is for the pop-up, and leaves out the chart's message.
    const section = (text: string): object => ({ type: 'section', text: { type: 'plain_text', text, emoji: false } });
    const text = headline(event).replace(/[&<>]/g, '');
    return { text, mrkdwn: false, blocks: [section(`${text} (${notice.reason})`), section(message || text)] };
  }
  const { revision, chartVersion } = chart.status?.release ?? {};
  const data = { cluster, namespace, name, reason: notice.reason, message, revision, chartVersion };
  return { type: `helmchart.${event}`, timestamp: notice.at, data };
}
