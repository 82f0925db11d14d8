/**
 * The chart as an OCI layout, for crane to push. `helm push` names the repository after the chart, which Docker Hub has
 * no room for, and Helm 4.2.0 cannot create a repository on Quay.
 */
import { createHash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Docker Hub allows only a user's name and a repository's. */
export function chartRepository(registry: string, name: string): string {
  const [host = ''] = registry.split('/');
  const isDockerHub = /^((index|registry-1)\.)?docker\.io$/.test(host);
  return isDockerHub ? `${registry}/${name}-chart` : `${registry}/charts/${name}`;
}

/** `metadata` is the content of Chart.yaml. */
export function writeLayout(folder: string, archive: Buffer, metadata: object): void {
  mkdirSync(join(folder, 'blobs/sha256'), { recursive: true });
  const blob = (mediaType: string, content: Buffer | string): object => {
    const hash = createHash('sha256').update(content).digest('hex');
    writeFileSync(join(folder, 'blobs/sha256', hash), content);
    return { mediaType, digest: `sha256:${hash}`, size: Buffer.byteLength(content) };
  };
  const mediaType = 'application/vnd.oci.image.manifest.v1+json';
  const manifest = {
    schemaVersion: 2,
    mediaType,
    config: blob('application/vnd.cncf.helm.config.v1+json', JSON.stringify(metadata)),
    layers: [blob('application/vnd.cncf.helm.chart.content.v1.tar+gzip', archive)],
  };
  const index = { schemaVersion: 2, manifests: [blob(mediaType, JSON.stringify(manifest))] };
  writeFileSync(join(folder, 'index.json'), JSON.stringify(index));
  writeFileSync(join(folder, 'oci-layout'), JSON.stringify({ imageLayoutVersion: '1.0.0' }));
}
