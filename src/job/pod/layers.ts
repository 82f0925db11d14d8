/** How one layer of a pod's settings goes on top of another. */
import type { JobDefaults, JobSettings } from '../../api/spec/job.js';

/** Maps are merged by key and lists are joined. Anything else is replaced. */
export function mergeLayers(below: JobDefaults, above: JobDefaults): JobDefaults {
  const joined = <T>(a: T[] = [], b: T[] = []): T[] => [...a, ...b];
  return {
    ...below,
    ...above,
    labels: { ...below.labels, ...above.labels },
    annotations: { ...below.annotations, ...above.annotations },
    nodeSelector: { ...below.nodeSelector, ...above.nodeSelector },
    podSecurityContext: { ...below.podSecurityContext, ...implied(above.podSecurityContext) },
    securityContext: { ...below.securityContext, ...implied(above.securityContext) },
    tolerations: joined(below.tolerations, above.tolerations),
    imagePullSecrets: joined(below.imagePullSecrets, above.imagePullSecrets),
    env: joined(below.env, above.env),
    resources: mergeResources(below.resources, above.resources),
  };
}

/** Without these, the defaults underneath would contradict what was asked for. */
function implied(context: Record<string, unknown> = {}): Record<string, unknown> {
  return {
    ...(context.runAsUser === 0 && { runAsNonRoot: false }),
    ...(context.privileged === true && { allowPrivilegeEscalation: true }),
    ...context,
  };
}

/** A request and its limit go together: a lower limit must not meet a higher default request. */
function mergeResources(
  below: JobSettings['resources'] = {},
  above: JobSettings['resources'] = {},
): JobSettings['resources'] {
  const named = { ...above.requests, ...above.limits };
  const rest = (quantities = {}): object =>
    Object.fromEntries(Object.entries(quantities).filter(([name]) => !(name in named)));
  return {
    requests: { ...rest(below.requests), ...above.requests },
    limits: { ...rest(below.limits), ...above.limits },
  };
}
