import { expect } from '@jest/globals';
import type { Namespace } from './namespace.js';
import { eventually } from './wait.js';

const VERSIONS = ['v1beta1', 'v1'];

/** A custom kind in an API group of the test's own, which goes with the namespace. */
export async function defineWidgets(namespace: Namespace, prefix: string) {
  const group = `${prefix}.${namespace.name}.example.test`;
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };

  async function serve(...served: string[]) {
    await namespace.applyOwned({
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name: `widgets.${group}` },
      spec: {
        group,
        scope: 'Namespaced',
        names: { kind: 'Widget', plural: 'widgets' },
        versions: VERSIONS.map((name) => ({ name, schema, served: served.includes(name), storage: name === 'v1' })),
      },
    });
    await eventually(async () => {
      const { groups } = JSON.parse(await namespace.kubectl('get', '--raw', '/apis'));
      const { versions } = groups.find(({ name }) => name === group);
      expect(versions.map(({ version }) => version).sort()).toEqual(served.toSorted());
    });
  }

  await serve(...VERSIONS);
  return {
    serve,
    widget: (version: string, more: object = {}) => ({
      apiVersion: `${group}/${version}`,
      kind: 'Widget',
      metadata: { name: prefix },
      ...more,
    }),
  };
}
