import { createServer } from 'node:https';
import { text } from 'node:stream/consumers';
import { expect } from '@jest/globals';
import { selfSignedCertificate } from './certificate.js';
import { base64 } from './chart-server.js';
import { IMAGES } from './environment.js';
import type { Namespace } from './namespace.js';
import { listen } from './server.js';
import { eventually } from './wait.js';

// It goes first, as some meshes put theirs, which catches code that takes Helm to be the first container.
const sidecar = { name: 'sidecar', image: IMAGES.pause, securityContext: { runAsUser: 65534 } };
const SIDECAR = [{ op: 'add', path: '/spec/containers/0', value: sidecar }];

/** Adds a container that never exits to each new pod in the namespace, as a service mesh does, and `more` besides. */
export async function injectSidecars(namespace: Namespace, more: object[] = []) {
  const patch = base64(JSON.stringify([...SIDECAR, ...more]));
  const certificate = await selfSignedCertificate();
  const server = createServer(certificate, async (request, response) => {
    const { apiVersion, kind, request: review } = JSON.parse(await text(request));
    const verdict = { uid: review.uid, allowed: true, patchType: 'JSONPatch', patch };
    response.setHeader('content-type', 'application/json').end(JSON.stringify({ apiVersion, kind, response: verdict }));
  });

  await namespace.applyOwned({
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'MutatingWebhookConfiguration',
    metadata: { name: namespace.name },
    webhooks: [
      {
        name: 'sidecar.example.test',
        clientConfig: { url: `https://${await listen(server)}`, caBundle: base64(certificate.cert) },
        namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace.name } },
        rules: [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods'] }],
        admissionReviewVersions: ['v1'],
        sideEffects: 'None',
      },
    ],
  });

  // The API server takes a moment to start calling a new webhook.
  await eventually(async () => {
    const pod = await namespace.kubectl('run', 'probe', `--image=${IMAGES.pause}`, '--dry-run=server', '--output=json');
    expect(JSON.parse(pod).spec.containers[0].name).toBe(sidecar.name);
  });
}
