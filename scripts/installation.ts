/** The one recommended installation, which `deploy/` and a release's `install.yaml` both are. */
import { stringify } from 'yaml';

const NAMESPACE = 'helm-system';

/** For `helm template`. */
export const RECOMMENDED_FLAGS = [
  `--namespace=${NAMESPACE}`,
  '--set=watchAllNamespaces=true',
  `--set=runner.namespaces={${NAMESPACE},default}`,
  '--kube-version=1.34.0',
];

export const NAMESPACE_MANIFEST = stringify({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: NAMESPACE } });
