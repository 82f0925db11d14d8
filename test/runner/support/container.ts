/** Gives a pod's container what the kubelet and the job image would: its files, variables, programs and identity. */
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { V1EnvVar, V1Pod, V1Volume } from '@kubernetes/client-node';
import { adminConnection, api } from '../../support/api.js';
import { IMAGES, inCheckout } from '../../support/environment.js';

export interface Container {
  /** The folder that stands for the container's `/`. */
  root: string;
  env: Record<string, string>;
  /** The API server, as the pod's ServiceAccount. */
  account: { server: string; ca: Buffer; token: string; namespace: string };
}

export interface Exit {
  code: number;
  /** The termination message. */
  message: string;
}

/** The images whose runner is the working tree's, with the Helm on PATH that each has. */
export const HELM_IN = {
  [IMAGES.job]: { program: 'helm', version: '4.2.0' },
  [IMAGES.jobWithHelm3]: { program: 'helm3', version: '3.19.0' },
};

export async function containerOf({ metadata, spec }: V1Pod, root: string): Promise<Container> {
  const { namespace, name, uid } = metadata;
  const [{ image, env: variables, volumeMounts }] = spec.containers;
  for (const mount of volumeMounts) {
    const volume = spec.volumes.find((each) => each.name === mount.name);
    mkdirSync(join(root, mount.mountPath), { recursive: true });
    for (const [file, content] of Object.entries(await filesIn(namespace, volume)))
      writeFileSync(join(root, mount.mountPath, file), content, { mode: 0o600 });
  }

  const { server, ca } = adminConnection();
  const { hostname, port } = new URL(server);
  const env = { ...installImage(image, root), KUBERNETES_SERVICE_HOST: hostname, KUBERNETES_SERVICE_PORT: port };
  for (const variable of variables) env[variable.name] = await valueOf(namespace, variable, env);

  // Like the kubelet's token, this one is void once the pod is gone.
  const body = { spec: { boundObjectRef: { apiVersion: 'v1', kind: 'Pod', name, uid } } };
  const path = `/api/v1/namespaces/${namespace}/serviceaccounts/${spec.serviceAccountName}/token`;
  const { token } = (await api(path, { method: 'POST', body })).status;
  return {
    root,
    env: { ...env, HOSTNAME: name, HOME: join(root, 'tmp'), TMPDIR: join(root, 'tmp') },
    account: { server, ca, token, namespace },
  };
}

/** Writes the files of the downward API. The kubelet does so again whenever the pod changes. */
export function showPod({ metadata, spec }: V1Pod, root: string) {
  for (const { name, mountPath } of spec.containers[0].volumeMounts) {
    for (const { path, fieldRef } of spec.volumes.find((each) => each.name === name).downwardAPI?.items ?? []) {
      mkdirSync(join(root, mountPath), { recursive: true });
      writeFileSync(join(root, mountPath, path), metadata.annotations[fieldRef.fieldPath.split("'")[1]] ?? '');
    }
  }
}

/** Puts the image's Helm and plugins under `root`, and returns the image's variables. */
function installImage(image: string, root: string) {
  const { program, version } = HELM_IN[image];
  const [bin, plugins] = [join(root, 'bin'), join(root, 'plugins')];
  const candidates = process.env.PATH.split(delimiter).map((folder) => join(folder, program));
  mkdirSync(bin);
  symlinkSync(candidates.find(existsSync), join(bin, 'helm'));
  cpSync(inCheckout('job-image/plugins'), plugins, { recursive: true });
  const download = join(plugins, 's3/download');
  writeFileSync(
    download,
    readFileSync(download, 'utf8').replace('/app/s3.cjs', `'${inCheckout('dist/runner/s3.cjs')}'`),
  );
  return {
    PATH: bin + delimiter + process.env.PATH,
    HELM_VERSION: version,
    HELM_PLUGINS: plugins,
    // Without keys, the AWS SDK would ask the machine that runs the tests for its own.
    AWS_EC2_METADATA_DISABLED: 'true',
    // As in test/cluster/thrifty.
    GOGC: '400',
    GOMAXPROCS: '1',
  };
}

async function filesIn(
  namespace: string,
  { configMap, secret }: Partial<V1Volume>,
): Promise<Record<string, string | Buffer>> {
  if (!configMap && !secret) return {};
  const path = configMap ? `configmaps/${configMap.name}` : `secrets/${secret.secretName}`;
  const { data, binaryData } = await api(`/api/v1/namespaces/${namespace}/${path}`);
  const encoded = Object.entries<string>((secret ? data : binaryData) ?? {});
  return {
    ...(configMap && data),
    ...Object.fromEntries(encoded.map(([name, content]) => [name, Buffer.from(content, 'base64')])),
  };
}

async function valueOf(namespace: string, { name, value = '', valueFrom }: V1EnvVar, earlier: Record<string, string>) {
  if (!valueFrom) return expanded(value, earlier);
  const { secretKeyRef: secret, configMapKeyRef: configMap } = valueFrom;
  const files = await filesIn(namespace, { configMap, secret: secret && { secretName: secret.name } });
  const content = files[(secret ?? configMap)?.key];
  if (content === undefined) throw new Error(`the variable ${name} has no source that can be read without a kubelet`);
  return String(content);
}

const expanded = (text: string, env: Record<string, string>) =>
  text.replace(/\$\$|\$\((\w+)\)/g, (whole, name) => (name ? (env[name] ?? whole) : '$'));
