import { expect, test } from '@jest/globals';
import { Webhook } from 'standardwebhooks';
import type { Notice, Receiver } from '../../../src/api/notifications.js';
import { selects } from '../../../src/api/syntax/selector.js';
import { bodyFor } from '../../../src/notify/formats.js';
import { signatureHeaders } from '../../../src/notify/signature.js';
import { aChart, START } from '../builders.js';

const at = new Date(START).toISOString();
const chart = aChart({}, { labels: { team: 'a' } });
const body = (receiver: Partial<Receiver>, notice: Partial<Notice> = {}) =>
  bodyFor(
    { name: 'r', format: 'json', secretName: 's', ...receiver },
    chart,
    { id: '1', at, events: ['failed'], ends: [], reason: 'Why', message: 'Text', ...notice },
    START,
  );

test.each([
  ...['', 'team', '!tier', 'team=a', 'team == a', 'tier!=a', 'team in (b, a)', 'tier notin (a)', 'team=a,!tier'].map(
    (each) => [each, true] as const,
  ),
  ...['tier', '!team', 'team=b', 'team!=a', 'team in (b)', 'team notin (a)', 'team=a,tier', 'constructor', 'tier='].map(
    (each) => [each, false] as const,
  ),
])('the selector "%s"', (selector, matches) => {
  expect(selects(selector, { team: 'a' })).toBe(matches);
});

test.each<[Partial<Receiver>, string | undefined]>([
  [{}, 'helmchart.recovered'],
  [{ events: ['deployed'] }, 'helmchart.deployed'],
  [{ events: ['failed'] }, undefined],
  [{ selector: 'team=b' }, undefined],
  [{ namespaces: ['other'] }, undefined],
])('an upgrade that ends a failure is one message, to %j', (receiver, type) => {
  expect(body(receiver, { events: ['recovered', 'deployed'] })?.['type']).toBe(type);
});

test("in Slack, a chart's words are plain text within the limit of a section", () => {
  const { text, blocks } = body({ format: 'slack' }, { message: `<!channel> ${'x'.repeat(4000)}` }) as Record<
    string,
    never
  >;
  expect(text).toBe('HelmChart apps/web has failed');
  expect(blocks[1]).toEqual({
    type: 'section',
    text: { type: 'plain_text', emoji: false, text: expect.stringMatching(/^<!channel> x.{0,2980}$/) },
  });
});

test('an alert is ended even for a receiver that has not asked for recoveries', () => {
  const alerts = body(
    { format: 'alertmanager', events: ['failed'] },
    { events: ['recovered'], ends: [{ kind: 'failed', since: at }] },
  );
  expect(alerts).toMatchObject([{ labels: { alertname: 'HelmChartFailed' }, endsAt: at }]);
});

test.each([`whsec_${btoa('a key of enough length')}`, btoa('a key of enough length')])(
  'the standard library verifies what the key %s has signed',
  (key) =>
    expect(new Webhook(key).verify('{"a":1}', signatureHeaders('{"a":1}', 'id', key, Date.now()))).toEqual({ a: 1 }),
);

test.each(['a key that is not base64', btoa('a key of enough length'), 'a'])('the raw key %s verifies too', (key) => {
  const headers = signatureHeaders('{"a":1}', 'id', key, Date.now());
  expect(new Webhook(key, { format: 'raw' }).verify('{"a":1}', headers)).toEqual({ a: 1 });
});
