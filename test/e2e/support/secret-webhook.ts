import { createServer } from 'node:https';
import { expect } from '@jest/globals';
import { selfSignedCertificate } from './certificate.js';
import { base64 } from './chart-server.js';
import type { Namespace } from './namespace.js';
import { listen } from './server.js';
import { eventually } from './wait.js';

/** Adds a webhook that is down, on updates of one release's Secrets. Helm can then create a revision but not end it. */
export async function breakRevisionUpdates(namespace: Namespace, release: string) {
  const certificate = await selfSignedCertificate();
  const server = createServer(certificate, (_, response) => response.writeHead(503).end());
  const name = `${namespace.name}-${release}`;
  const probe = { name: `${release}-probe`, labels: { name: release } };
  await namespace.apply({ apiVersion: 'v1', kind: 'Secret', metadata: probe });
  const update = () => namespace.kubectl('annotate', `secret/${probe.name}`, 'probed=yes', '--dry-run=server');

  await namespace.applyOwned({
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'ValidatingWebhookConfiguration',
    metadata: { name },
    webhooks: [
      {
        name: 'secrets.example.test',
        clientConfig: { url: `https://${await listen(server)}`, caBundle: base64(certificate.cert) },
        namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace.name } },
        objectSelector: { matchLabels: probe.labels },
        rules: [{ apiGroups: [''], apiVersions: ['v1'], operations: ['UPDATE'], resources: ['secrets'] }],
        admissionReviewVersions: ['v1'],
        sideEffects: 'None',
      },
    ],
  });
  // The API server takes a moment to start calling a new webhook.
  await eventually(() => expect(update()).rejects.toThrow('secrets.example.test'));

  return { repair: () => namespace.kubectl('delete', `validatingwebhookconfiguration/${name}`) };
}
