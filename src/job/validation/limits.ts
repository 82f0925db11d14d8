/** What the admin lets a HelmChart ask of its Job. The admin's own defaults are not checked. */
import type { HelmChart } from '../../api/chart.js';
import type { Spec } from '../../api/spec/spec.js';
import { SPEC, type Path } from './field.js';
import { InvalidInput } from './invalid.js';

/** Lists of patterns, in which a `*` at the end stands for any text. */
export interface Limits {
  /** None means any. */
  allowedServiceAccounts: string[];
  /** None means any. */
  allowedJobImages: string[];
  allowedJobKeys: string[];
  privilegedNamespaces: string[];
}

type Check = (value: unknown) => boolean;

const anything: Check = () => true;
const field = (value: unknown, name: string): unknown => (value as Record<string, unknown> | null)?.[name];
const isConfined: Check = (profile) => ['RuntimeDefault', 'Localhost'].includes(field(profile, 'type') as string);
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** The values that PodSecurity `restricted` accepts. A field that is not listed, such as a future one, is refused. */
const RESTRICTED = new Map<string, Check>(
  Object.entries({
    runAsUser: (id) => typeof id === 'number' && id > 0,
    runAsNonRoot: (is) => is === true,
    runAsGroup: anything,
    fsGroup: anything,
    fsGroupChangePolicy: anything,
    supplementalGroups: anything,
    readOnlyRootFilesystem: anything,
    seccompProfile: isConfined,
    appArmorProfile: isConfined,
    privileged: (is) => is === false,
    allowPrivilegeEscalation: (is) => is === false,
    capabilities: (sets) =>
      listOf(field(sets, 'drop')).includes('ALL') &&
      listOf(field(sets, 'add')).every((name) => name === 'NET_BIND_SERVICE'),
  } satisfies Record<string, Check>),
);

/** Each field that asks for more than it may. */
export function breachesOfLimits(
  { metadata, spec }: HelmChart,
  limits: Limits & { jobImage: string; jobServiceAccount: string },
): InvalidInput[] {
  const isListed = (value: string | undefined, fallback: string, patterns: string[]): boolean =>
    !value || value === fallback || patterns.length === 0 || matches(patterns, value);
  const hasAllowedAccount = isListed(spec.serviceAccountName, limits.jobServiceAccount, limits.allowedServiceAccounts);
  // NODE_OPTIONS, or a label that has a sidecar injected, runs the user's code as surely as the user's image would.
  const keys = limits.allowedJobImages.length > 0 ? keysOf(spec) : [];
  const breaches: Record<string, Path[]> = {
    ALLOWED_SERVICE_ACCOUNTS: hasAllowedAccount ? [] : [['serviceAccountName']],
    ALLOWED_JOB_IMAGES: isListed(spec.jobImage?.trim(), limits.jobImage, limits.allowedJobImages) ? [] : [['jobImage']],
    ALLOWED_JOB_KEYS: keys.filter(([, name]) => !matches(limits.allowedJobKeys, name)).map((key) => ['job', ...key]),
    PRIVILEGED_NAMESPACES: matches(limits.privilegedNamespaces, metadata.namespace) ? [] : privilegesOf(spec),
  };
  return Object.entries(breaches).flatMap(([setting, paths]) => {
    const cause = `the controller's ${setting} does not allow this`;
    return paths.map((path) => new InvalidInput('NotAllowed', SPEC.at(...path), cause, { needs: { setting } }));
  });
}

function keysOf({ job = {} }: Spec): [string, string][] {
  const { env = [], labels = {}, annotations = {} } = job;
  const groups = {
    env: env.map(({ name }) => name),
    labels: Object.keys(labels),
    annotations: Object.keys(annotations),
  };
  return Object.entries(groups).flatMap(([group, names]) => names.map((name): [string, string] => [group, name]));
}

/** The fields that ask for more than a restricted pod on a worker node has. */
function privilegesOf({ bootstrap, podSecurityContext = {}, securityContext = {}, job = {} }: Spec): Path[] {
  const { priorityClassName, tolerations = [], annotations = {} } = job;
  const asks = {
    bootstrap,
    'job.priorityClassName': priorityClassName?.startsWith('system-'),
    'job.tolerations': tolerations.some(
      ({ key }) => typeof key !== 'string' || /^$|^node-role\.kubernetes\.io\/|^CriticalAddonsOnly$/.test(key),
    ),
    'job.annotations': Object.keys(annotations).some((key) => /security\.(alpha|beta)\.kubernetes\.io\//.test(key)),
  };
  const contexts = Object.entries({ podSecurityContext, securityContext }).flatMap(([name, context]) =>
    Object.entries(context).flatMap(([key, value]) => (RESTRICTED.get(key)?.(value) ? [] : [[name, key]])),
  );
  return [...Object.entries(asks).flatMap(([name, isAsked]) => (isAsked ? [name.split('.')] : [])), ...contexts];
}

function matches(patterns: string[], text: string): boolean {
  return patterns.some((pattern) => (pattern.endsWith('*') ? text.startsWith(pattern.slice(0, -1)) : text === pattern));
}
