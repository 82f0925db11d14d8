/** The certificates, keys and logins that a Job needs for a chart's source. */
import { FOLDER, type AccessFiles } from '../../api/runner/request.js';
import { mounted, type ContainerInputs } from '../container-inputs.js';

export type Access = Partial<ContainerInputs> & { paths?: AccessFiles; hasLogin?: boolean };

const PATHS: Required<AccessFiles> = {
  ca: `${FOLDER.files}/ca.crt`,
  keyring: `${FOLDER.files}/keyring.gpg`,
  cosignKeys: `${FOLDER.files}/cosign.pub`,
  knownHosts: `${FOLDER.files}/known_hosts`,
  clientCertificate: `${FOLDER.secrets}/tls.crt`,
  clientKey: `${FOLDER.secrets}/tls.key`,
  registryConfig: `${FOLDER.secrets}/registry.json`,
  sshIdentity: `${FOLDER.secrets}/identity`,
  bearerToken: `${FOLDER.secrets}/bearer-token`,
};

export function accessFile(name: keyof AccessFiles, content: string | Buffer): Access {
  return { ...mounted(PATHS[name], content), paths: { [name]: PATHS[name] } };
}
