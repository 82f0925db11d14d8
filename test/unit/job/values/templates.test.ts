import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { parseVariables, renderValues, whyIgnored } from '../../../../src/job/values/templates.js';
import { SEEDED } from '../../builders.js';

const cluster = { env: 'prod', nodes: 3, zero: 0, gpu: false, none: null, zones: ['a', 'b'], empty: [], 'a.b': '<&>' };
const over = (values: unknown) => ({ variables: { values }, objects: [] });
const render = (x: unknown, values: unknown = cluster) => renderValues({ valuesTemplate: { x } }, over(values)).x;
const nots = (levels: number) => `{{not ${'(not '.repeat(levels - 1)}true${')'.repeat(levels - 1)}}}`;

test.each<[string, unknown]>([
  ['{{cluster.nodes}}', 3],
  ['{{ cluster.gpu }}', false],
  ['{{cluster.none}}', null],
  ['{{cluster.zones}}', ['a', 'b']],
  ['{{cluster.zones.[1]}}', 'b'],
  ['{{cluster.[a.b]}}!', '<&>!'],
  ['{{cluster.nodes}}{{cluster.nodes}}', '33'],
  ['{{cluster.gpu}} ', 'false '],
  ['{{and (eq cluster.env "prod") (or cluster.gpu (ne cluster.nodes 1))}}', true],
  ['{{eq cluster.none null}}', true],
  ['{{#if cluster.gpu}}a{{else if cluster.nodes}}b{{else}}c{{/if}}', 'b'],
  ['{{#if cluster.gpu}}{{cluster.unread}}{{/if}}', ''],
  ['a\n{{#if true}}\n\nb\n{{/if}}\n\nc', 'a\n\nb\n\nc'],
  ['{{! note }}a', 'a'],
  ['\\{{ .Release.Name }}', '{{ .Release.Name }}'],
  [nots(10), true],
])('%j gives %j', (source, expected) => expect(render(source)).toEqual(expected));

test.each(Object.keys(cluster))('#unless and not agree on whether %s is true', (name) => {
  expect(render(`{{#unless cluster.[${name}]}}true{{else}}false{{/unless}}`)).toBe(
    String(render(`{{not cluster.[${name}]}}`)),
  );
});

test.each([
  ['{{cluster.typo}}', 'spec.valuesTemplate.x: unknown variable cluster.typo'],
  ['{{eq cluster.typo "a"}}', 'unknown variable cluster.typo'],
  ['{{#if cluster.typo}}a{{/if}}', 'unknown variable cluster.typo'],
  ['{{cluster.constructor}}', 'unknown variable'],
  ['{{cluster.env.length}}', 'unknown variable'],
  ['{{env}}', 'variables start with "cluster."'],
  ['{{@root}}', 'variables start with "cluster."'],
  ['{{lookup cluster "env"}}', 'unknown helper lookup'],
  ['{{#each cluster.zones}}a{{/each}}', '#each is not allowed'],
  ['{{> part}}', 'partials and decorators'],
  ['{{#*inline "a"}}a{{/inline}}', 'partials and decorators'],
  ['{{eq cluster.env}}', 'eq takes 2'],
  ['{{eq cluster.nodes "3"}}', 'cannot compare number with string'],
  ['in {{cluster.zones}}', 'cannot be part of a text'],
  ['{{ .Release.Name }}', 'Write \\{{ for braces'],
  [nots(11), 'limit of 10 levels'],
])('%j is refused: %s', (source, message) => expect(() => render(source)).toThrow(message));

test('a template over 32,000 bytes is refused', () => {
  expect(() => render('x'.repeat(32_000))).toThrow('limit of 32000');
});

test('all strings together may insert 1,000,000 bytes', () => {
  const copies = (count: number) => render(Array(count).fill('{{cluster.big}}'), { big: 'x'.repeat(99_000) });
  expect(copies(10)).toHaveLength(10);
  expect(() => copies(11)).toThrow('limit of 1000000');
});

test('keys are not templates', () => expect(render({ '{{a}}': [1] })).toEqual({ '{{a}}': [1] }));

test('any variable arrives whole, and is never rendered again', () => {
  const text = fc.string({ unit: fc.constantFrom('{{', '}}', 'cluster.v', '\n', ': ', '"', '\\', '&') });
  const property = fc.property(fc.jsonValue({ maxDepth: 2 }), text, (v, s) => {
    expect(render(['{{cluster.v}}', '<{{cluster.s}}>'], { v, s })).toEqual([v, `<${s}>`]);
  });
  fc.assert(property, SEEDED);
});

test.each([
  ['{{ne cluster.env "prod"}}', undefined],
  [' {{eq cluster.env "prod"}}\n', 'spec.ignoreWhen is true'],
  ['{{#if cluster.gpu}} false {{else}} true {{/if}}', 'spec.ignoreWhen is true'],
  ['', undefined],
])('ignoreWhen %j gives %j', (ignoreWhen, why) => expect(whyIgnored({ ignoreWhen }, over(cluster))).toBe(why));

test('an ignoreWhen that is neither true nor false is refused', () => {
  expect(() => whyIgnored({ ignoreWhen: '{{cluster.env}}' }, over(cluster))).toThrow('must give true or false');
});

test.each([
  ['absent', undefined, 'does not exist'],
  ['not YAML', 'a: 1\nb: [', 'is not YAML'],
  ['too large', '#'.repeat(100_001), 'limit of 100000'],
  ['circular', 'a: &a [*a]', 'limit of 100 levels'],
])('variables that are %s stop only the templates that read one', (_, text, problem) => {
  const related = { variables: parseVariables('variables.yaml', text), objects: [] };
  expect(renderValues({ valuesTemplate: { a: '{{not true}}' } }, related)).toEqual({ a: false });
  expect(() => renderValues({ valuesTemplate: { a: '{{cluster.a}}' } }, related)).toThrow(problem);
});
