import type { V1PolicyRule } from '@kubernetes/client-node';
import { run } from './command.js';
import type { Namespace } from './namespace.js';

export const controllerUser = (home: Namespace) => `system:serviceaccount:${home.name}:helm-controller`;

/** Each right that the rules grant, as "VERB GROUP/RESOURCE", followed by the object's name if the rule gives one. */
export const rightsIn = (rules: V1PolicyRule[]) =>
  rules.flatMap(({ verbs, apiGroups = [], resources = [], resourceNames = [''] }) =>
    verbs.flatMap((verb) =>
      apiGroups.flatMap((group) =>
        resources.flatMap((resource) => resourceNames.map((name) => `${verb} ${group}/${resource} ${name}`.trim())),
      ),
    ),
  );

/** All that the API server lets a user do in a namespace, by whatever binding. */
export async function rightsOf(user: string, namespace: Namespace) {
  const review = {
    apiVersion: 'authorization.k8s.io/v1',
    kind: 'SelfSubjectRulesReview',
    spec: { namespace: namespace.name },
  };
  const path = '/apis/authorization.k8s.io/v1/selfsubjectrulesreviews';
  const answer = await run('kubectl', ['create', `--as=${user}`, `--raw=${path}`, '--filename=-'], {
    input: JSON.stringify(review),
  });
  return rightsIn(JSON.parse(answer).status.resourceRules);
}

/** From the audit log: the rights that the user's requests have used, and those that were denied. */
export async function auditOf(user: string) {
  const lines = await run('grep', ['--fixed-strings', `"username":"${user}"`, process.env.CLUSTER_AUDIT_LOG]);
  // The last entry may still be being written.
  const events = lines.split('\n').slice(0, -2);
  const audit = { allow: new Set<string>(), forbid: new Set<string>() };
  for (const { verb, objectRef, annotations } of events.map((line) => JSON.parse(line))) {
    if (!objectRef) continue;
    const { apiGroup = '', resource, subresource, name } = objectRef;
    const right = `${verb} ${apiGroup}/${resource}${subresource ? `/${subresource}` : ''}`;
    audit[annotations?.['authorization.k8s.io/decision']]?.add(right).add(`${right} ${name}`);
  }
  return { used: audit.allow, denied: [...audit.forbid] };
}
