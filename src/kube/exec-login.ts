/**
 * Runs a kubeconfig's login plugin as kubectl does. The client library would hide what that prints, such as a code to
 * enter in a browser, and give it no terminal to ask on.
 */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import type { KubeConfig } from '@kubernetes/client-node';

interface Exec {
  apiVersion?: string;
  command: string;
  args?: string[] | null;
  env?: { name: string; value: string }[] | null;
  interactiveMode?: string;
  provideClusterInfo?: boolean;
  installHint?: string;
}

type Credential = Partial<Record<'token' | 'clientCertificateData' | 'clientKeyData' | 'expirationTimestamp', string>>;

/** The function that it returns gives the config's user a credential, unless the last one is still valid. */
export function execLogin(config: KubeConfig): () => Promise<void> {
  const user = config.getCurrentUser();
  const exec = user?.exec as Exec | undefined;
  if (!user || !exec) return () => Promise.resolve();
  const base64 = (pem?: string): string | undefined => pem && Buffer.from(pem).toString('base64');
  let [login, validUntil] = [Promise.resolve(), 0];
  Object.assign(user, { exec: undefined });
  return () => {
    if (Date.now() < validUntil) return login;
    validUntil = Infinity;
    return (login = credentialFrom(exec, config).then((credential) => {
      const { token, clientCertificateData, clientKeyData, expirationTimestamp } = credential;
      const certificate = clientKeyData && { certData: base64(clientCertificateData), keyData: base64(clientKeyData) };
      Object.assign(user, { token }, certificate);
      validUntil = expirationTimestamp ? Date.parse(expirationTimestamp) : Infinity;
    }));
  };
}

async function credentialFrom(exec: Exec, config: KubeConfig): Promise<Credential> {
  const { apiVersion, command, args, env, interactiveMode, provideClusterInfo, installHint } = exec;
  const interactive = interactiveMode !== 'Never' && !!process.stdin.isTTY;
  const { server, caData } = config.getCurrentCluster() ?? {};
  const cluster = provideClusterInfo ? { server, 'certificate-authority-data': caData } : undefined;
  const variables = {
    ...process.env,
    ...Object.fromEntries((env ?? []).map(({ name, value }) => [name, value])),
    KUBERNETES_EXEC_INFO: JSON.stringify({ apiVersion, kind: 'ExecCredential', spec: { interactive, cluster } }),
  };
  const child = spawn(command, args ?? [], {
    env: variables,
    stdio: [interactive ? 'inherit' : 'ignore', 'pipe', 'inherit'],
  });
  const failure = (cause: string): Error => new Error(`the kubeconfig's login plugin ${command} ${cause}`);
  const [output, [code]] = await Promise.all([text(child.stdout), once(child, 'close') as Promise<[number]>]).catch(
    () => {
      throw failure(`cannot be started${installHint ? `: ${installHint}` : ''}`);
    },
  );
  if (code !== 0) throw failure(`has ended with code ${code}`);
  try {
    return { ...(JSON.parse(output) as { status: Credential }).status };
  } catch {
    // The parser's own error would quote the credential.
    throw failure('has printed no credential');
  }
}
