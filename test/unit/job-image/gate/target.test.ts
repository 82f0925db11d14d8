import { expect, test } from '@jest/globals';
import { targetOf, withQuery } from '../../../../job-image/src/gate/target.js';

test.each([
  ['/api/v1/namespaces/apps/secrets/a?dryRun=All', 'v1', 'secrets', 'apps', 'a'],
  ['/api/v1/namespaces/apps/secrets?labelSelector=a/b', 'v1', 'secrets', 'apps'],
  ['/api/v1/secrets', 'v1', 'secrets', ''],
  ['/api/v1/namespaces', 'v1', 'namespaces', ''],
  ['/api/v1/namespaces/apps', 'v1', 'namespaces', '', 'apps'],
  ['/api/v1/namespaces/namespaces/secrets/namespaces', 'v1', 'secrets', 'namespaces', 'namespaces'],
  ['/apis/apps/v1/namespaces/apps/statefulsets/db/scale', 'apps/v1', 'statefulsets', 'apps', 'db', 'scale'],
  ['/apis/rbac.authorization.k8s.io/v1/clusterroles/a%3Ab', 'rbac.authorization.k8s.io/v1', 'clusterroles', '', 'a:b'],
  ['/apis/example.api/v1/widgets/a', 'example.api/v1', 'widgets', '', 'a'],
])('%s names its resource', (path, apiVersion, resource, namespace, name = undefined, subresource = undefined) => {
  expect(targetOf(path)).toEqual({ apiVersion, resource, namespace, name, subresource });
});

test.each(['/version', '/api', '/api/v1', '/api/v1?timeout=32s', '/apis', '/apis/apps/v1', '/openapi/v3/apis/apps/v1'])(
  '%s names none',
  (path) => expect(targetOf(path)).toBeUndefined(),
);

test.each([
  ['/a', '/a?dryRun=All'],
  ['/a?b=c%3Dd&dryRun=', '/a?b=c%3Dd&dryRun=All'],
])('an edit of the query of %s keeps the rest', (path, expected) => {
  expect(withQuery(path, (query) => query.set('dryRun', 'All'))).toBe(expected);
});
