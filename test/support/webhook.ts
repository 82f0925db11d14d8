import { createServer } from 'node:https';
import { expect } from '@jest/globals';
import { selfSignedCertificate } from './certificate.js';
import { base64 } from './chart-server.js';
import type { Namespace } from './namespace.js';
import { listen } from './server.js';
import { eventually } from './wait.js';

interface Breakage {
  /** The webhook is called `NAME.example.test`. */
  name: string;
  rule: { apiGroups: string[]; operations: string[]; resources: string[] };
  labels: Record<string, string>;
  /** A dry run that the webhook is asked about. */
  probe: () => Promise<unknown>;
  hasBadCertificate?: boolean;
}

/** Adds a webhook that is down, for the objects in the namespace that have these labels. */
export async function addBrokenWebhook(
  namespace: Namespace,
  { name, rule, labels, probe, hasBadCertificate }: Breakage,
) {
  const certificate = await selfSignedCertificate();
  const trusted = hasBadCertificate ? await selfSignedCertificate() : certificate;
  const server = createServer(certificate, (_, response) => response.writeHead(500).end());
  const configuration = `${namespace.name}-${name}`;
  await namespace.applyOwned({
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'ValidatingWebhookConfiguration',
    metadata: { name: configuration },
    webhooks: [
      {
        name: `${name}.example.test`,
        clientConfig: { url: `https://${await listen(server)}`, caBundle: base64(trusted.cert) },
        namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace.name } },
        objectSelector: { matchLabels: labels },
        rules: [{ apiVersions: ['v1'], ...rule }],
        admissionReviewVersions: ['v1'],
        sideEffects: 'None',
      },
    ],
  });
  // The API server takes a moment to start calling a new webhook.
  await eventually(() => expect(probe()).rejects.toThrow(`${name}.example.test`));

  return { repair: () => namespace.kubectl('delete', `validatingwebhookconfiguration/${configuration}`) };
}

/** Breaks the updates of one release's Secrets. Helm can then create a revision but not end it. */
export async function breakRevisionUpdates(namespace: Namespace, release: string) {
  const metadata = { name: `${release}-probe`, labels: { name: release } };
  await namespace.apply({ apiVersion: 'v1', kind: 'Secret', metadata });
  return addBrokenWebhook(namespace, {
    name: `${release}.secrets`,
    rule: { apiGroups: [''], operations: ['UPDATE'], resources: ['secrets'] },
    labels: metadata.labels,
    probe: () => namespace.kubectl('annotate', `secret/${metadata.name}`, 'probed=yes', '--dry-run=server'),
  });
}
