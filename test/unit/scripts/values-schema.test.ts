import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { parse } from 'yaml';
import * as z from 'zod';

const read = (file: string) =>
  readFileSync(new URL(`../../../charts/helm-controller/${file}`, import.meta.url), 'utf8');
const published = JSON.parse(read('values.schema.json'));
const schema = z.fromJSONSchema(published);
const defaults = parse(read('values.yaml'));

test('the defaults are valid', () => expect(schema.safeParse(defaults).error).toBeUndefined());

test("values.yaml documents every value but a parent chart's", () =>
  expect([...Object.keys(defaults), 'global', 'enabled'].sort()).toEqual(Object.keys(published.properties).sort()));

test.each([
  { helmTimeout: 90, minInterval: '1h30m' },
  { runner: { clusterRole: '' } },
  { limits: { jobImages: ['example.test/helm/*'], privilegedNamespaces: ['*'] } },
  { job: { resources: { limits: { cpu: 0.5 } }, volumes: [{ name: 'cache', emptyDir: {} }] } },
  { env: [{ name: 'HTTPS_PROXY', valueFrom: { secretKeyRef: { name: 'proxy', key: 'url' } } }] },
  { bootstrap: { enabled: true, apiServer: '[::1]:6443' } },
  { podDisruptionBudget: { maxUnavailable: '50%' } },
  { global: { anything: 1 } },
])('%j is accepted', (values) => expect(schema.safeParse(values).error).toBeUndefined());

test.each([
  { watchNamespace: 'apps' },
  { watchNamespaces: 'apps' },
  { watchNamespaces: [''] },
  { watchNamespaces: ['a,b'] },
  { rbac: { namespace: true } },
  { rbac: { namespaced: 'false' } },
  { limits: { serviceAccount: ['deployer'] } },
  { limits: { serviceAccounts: [''] } },
  { limits: { jobImages: ['*/helm'] } },
  { image: { tag: 1.1 } },
  { job: { resource: {} } },
  { job: { resources: { limit: {} } } },
  { maxConcurrentJobs: 0 },
  { defaultDeletionPolicy: 'orphan' },
  { logLevel: 'verbose' },
  { bootstrap: { apiServer: 'api.example.test' } },
  { metrics: { serviceMonitor: { enable: true } } },
])('%j is refused', (values) => expect(schema.safeParse(values).success).toBe(false));
