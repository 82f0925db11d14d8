import { expect, test } from '@jest/globals';
import { Redactor } from '../../../src/redaction/redactor.js';
import { credentialsIn, isUserName } from '../../../src/redaction/parts.js';

function redacted(secret: string, text: string) {
  const redactor = new Redactor();
  redactor.hide([secret]);
  return redactor.redact(text);
}

test.each([
  ['a URL', 'postgres://app:opensesame@db/app'],
  ['YAML', 'db:\n  password: opensesame\n'],
  ['JSON', '{"db":{"password":"opensesame"}}'],
  ['an ini file', '[db]\npassword = opensesame\n'],
  ['a connection string', 'Server=db;Password=opensesame;Pooling=true'],
  ['a list', '- opensesame\n- another\n'],
  ['a list in JSON', '{"keys":["another","opensesame"]}'],
  ['a list in brackets', 'keys: [opensesame, another]'],
  ['a template', 'opensesame{{ .Release.Name }}'],
  ['base64', Buffer.from('opensesame').toString('base64')],
])('a password is hidden when a chart takes it out of %s', (_, secret) => {
  expect(redacted(secret, 'value: opensesame')).toBe('value: [redacted]');
});

test.each([
  ['port 6379\nrequirepass opensesame\n', ['opensesame']],
  ['db:5432:app:bob:ZxCvBnMlKjHg\n', ['ZxCvBnMlKjHg']],
  ['policy: PreferDualStack\nloglevel notice\n', []],
])('the credentials in the file %j are %j', (text, expected) => expect(credentialsIn(text)).toEqual(expected));

test('a user name within a secret stays readable', () => {
  expect(redacted('username: deploy\npassword: opensesame', 'the deploy failed')).toBe('the deploy failed');
});

test.each([
  ['username', 'deploy', true],
  ['adminUser', 'admin', true],
  ['username', 'ghp0123456789abcdefgh', false],
  ['password', 'deploy', false],
  ['login', 'deploy', false],
  ['basicAuthUser', 'bob:batterystaple', false],
  ['superuser', 'deploy', false],
  ['DB_USER', 'deploy', true],
  ['superuserPassword', 'deploy', false],
])('%s: %s is a user name: %s', (key, value, expected) => expect(isUserName(key, value)).toBe(expected));
