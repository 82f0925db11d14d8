/** What a ClusterRole or a ClusterRoleBinding grants that it did not before. */
import { isDeepStrictEqual } from 'node:util';
import type { KubeObject } from '../../objects/manifest.js';

type Rule = Partial<Record<'apiGroups' | 'resources' | 'resourceNames' | 'nonResourceURLs' | 'verbs', string[] | null>>;

type Role = KubeObject & {
  rules?: (Rule | null)[] | null;
  aggregationRule?: { clusterRoleSelectors?: unknown[] | null } | null;
};

type Binding = KubeObject & {
  roleRef?: { name?: string } | null;
  subjects?: ({ kind?: string; name?: string; namespace?: string } | null)[] | null;
};

/** One verb on one resource, or on one URL. */
interface Right {
  verb: string;
  group?: string;
  resource?: string;
  name?: string;
  url?: string;
}

export function rightsGained(before: Role | undefined, after: Role): string[] {
  const verbsOn = new Map<string, Set<string>>();
  for (const right of (after.rules ?? []).flatMap((rule) => rightsIn(rule ?? {}))) {
    if (before?.rules?.some((rule) => grants(rule ?? {}, right))) continue;
    const { verb, group, resource, name, url } = right;
    const target = url ?? `${resource}${group ? `.${group}` : ''}${name ? ` named ${name}` : ''}`;
    verbsOn.set(target, (verbsOn.get(target) ?? new Set<string>()).add(verb));
  }
  const selectorsOf = (role?: Role): unknown[] => role?.aggregationRule?.clusterRoleSelectors ?? [];
  const aggregates = selectorsOf(after).some(
    (each) => !selectorsOf(before).some((old) => isDeepStrictEqual(old, each)),
  );
  const parentsOf = (role?: Role): string[] =>
    Object.entries(role?.metadata.labels ?? {}).flatMap(([label, value]) =>
      value === 'true' ? (/\/aggregate-to-(.+)/.exec(label)?.[1] ?? []) : [],
    );
  return [
    ...[...verbsOn].map(([target, verbs]) => `${[...verbs].join('/')} on ${target}`),
    ...(aggregates ? ['the rights of other roles'] : []),
    ...parentsOf(after).flatMap((role) => (parentsOf(before).includes(role) ? [] : `a part in the role ${role}`)),
  ];
}

export function subjectsGained(before: Binding | undefined, after: Binding): string[] {
  const grantsOf = ({ subjects, roleRef }: Partial<Binding> = {}): string[] =>
    (subjects ?? []).map((subject) => {
      const { kind, namespace, name } = subject ?? {};
      return `the role ${roleRef?.name} to ${kind} ${[namespace, name].filter(Boolean).join('/')}`;
    });
  return grantsOf(after).filter((grant) => !grantsOf(before).includes(grant));
}

function rightsIn({ verbs, apiGroups, resources, resourceNames, nonResourceURLs }: Rule): Right[] {
  const names = resourceNames?.length ? resourceNames : [undefined];
  const targets = [
    ...(nonResourceURLs ?? []).map((url) => ({ url })),
    ...(apiGroups ?? []).flatMap((group) =>
      (resources ?? []).flatMap((resource) => names.map((name) => ({ group: group ?? '', resource, name }))),
    ),
  ];
  return targets.flatMap((target) => (verbs ?? []).map((verb) => ({ ...target, verb })));
}

function grants(rule: Rule, { verb, group = '', resource = '', name = '', url }: Right): boolean {
  const has = (list: string[] | null | undefined, ...wanted: string[]): boolean =>
    !!list?.some((each) => ['*', ...wanted].includes(each ?? ''));
  if (!has(rule.verbs, verb)) return false;
  if (url !== undefined)
    return !!rule.nonResourceURLs?.some(
      (each) => each === url || (each.endsWith('*') && url.startsWith(each.slice(0, -1))),
    );
  return (
    has(rule.apiGroups, group) &&
    has(rule.resources, resource, resource.replace(/^[^/]*\//, '*/')) &&
    (!rule.resourceNames?.length || rule.resourceNames.includes(name))
  );
}
