import { expect } from '@jest/globals';
import type { Namespace } from './namespace.js';

const awkwardStrings = {
  schedule: '5 3,15 * * *',
  empty: '',
  padded: '007',
  digits: '42',
  braces: '{a,b}',
  assignment: 'a=b,c=d',
  backslashes: 'C:\\temp\\',
  lines: ' one\n"two" ',
  // Kubernetes expands these in a container's arguments, and Jobs do have a NAME.
  variables: '$(NAME) $$(NAME) $$ $HOME',
};

/** Installs a chart with all that `set` and `setString` could get wrong, and checks what it was given. */
export async function expectSetToArrive(namespace: Namespace, jobImage?: string) {
  const typed = { large: 2000000, fraction: 0.5, yes: true, list: ['a', 'b'], map: { n: 1, text: '$(NAME)' } };
  const literals = { ...awkwardStrings, true: 'true', null: 'null' };
  const chart = await namespace.installChart('set-all', {
    jobImage,
    set: {
      ...awkwardStrings,
      ...typed,
      no: 'false',
      size: 'null',
      'hosts[1].name': 'second',
      'notes.example\\.test/team': 'platform',
    },
    setString: Object.fromEntries(Object.entries(literals).map(([key, value]) => [`literals.${key}`, value])),
  });

  const { data } = await namespace.get('configmap', chart.name);
  expect(JSON.parse(data.values)).toEqual({
    colour: 'blue',
    ...awkwardStrings,
    ...typed,
    no: false,
    hosts: [null, { name: 'second' }],
    notes: { 'example.test/team': 'platform' },
    literals,
  });
  expect(data['printed.large']).toBe('2000000');
}
