/** Finds the patches and health checks whose HelmRelease has given way to a HelmChart. */
import { API_VERSION, GROUP } from '../../../api/names.js';
import { spelled } from '../../../job/validation/field.js';
import type { InputObject } from '../../input/objects.js';
import type { Finding } from '../findings.js';
import { at, isHelmChart, isHelmRelease, textAt } from './kustomization.js';
import { releaseTargets, type ReleaseTarget } from './release-targets.js';
import type { SourceTree, TreeNode } from './tree.js';

const [HAS_RELEASE, HAS_CHART, REACHES_OUTSIDE] = [1, 2, 4];

const ADVICE = {
  patch: `Give it the kind HelmChart, the group ${GROUP} and a HelmChart's fields, or remove it`,
  'health check': `Give it the kind HelmChart and the apiVersion ${API_VERSION}, or remove it`,
};

/** The namespaces that are written for each name. An object that has none may end up in any. */
type Names = Map<string | undefined, Set<string | undefined>>;

export function goneReleases(tree: SourceTree): Finding[] {
  const targets = releaseTargets(tree);
  if (targets.length === 0) return [];
  const defined = (node: TreeNode): InputObject[] => node.objects.filter((object) => !tree.isPatch(object));
  const all = tree.nodes.flatMap(defined);
  const [releases, charts] = [namesOf(all, isHelmRelease), namesOf(all, isHelmChart)];
  const scopeOf = scopes(tree, defined);
  const wholeInput = (releases.size > 0 ? HAS_RELEASE : 0) | (charts.size > 0 ? HAS_CHART : 0);

  const findings = targets.flatMap((target): Finding[] => {
    const scope = target.node ? scopeOf(target.node) : wholeInput;
    // A health check may name a release that another Kustomization applies.
    const isLocal = target.use === 'patch';
    const hasNoRelease = isLocal && scope === HAS_CHART;
    if (has(charts, target) && (hasNoRelease || !has(releases, target))) {
      const isSameObject = !isLocal && !!target.namespace && !!charts.get(target.name)?.has(target.namespace);
      if (isSameObject || (scope & (HAS_CHART | REACHES_OUTSIDE)) === HAS_CHART)
        return [finding(target, 'error', `which is now a HelmChart. ${ADVICE[target.use]}`)];
      return [
        finding(target, 'unchecked', 'which may be outside the input, but the input has a HelmChart of that name'),
      ];
    }
    return hasNoRelease ? [finding(target, 'warning', `but it is built only with HelmCharts. ${ADVICE.patch}`)] : [];
  });
  // Several kustomizations may list one patch file.
  return [...new Map(findings.map((each) => [`${each.file}:${each.line} ${each.message}`, each])).values()];
}

/** Says what a node's patches act on. A component's also act on the kustomizations that list it. */
function scopes(tree: SourceTree, defined: (node: TreeNode) => InputObject[]): (node: TreeNode) => number {
  const isComponent = (node: TreeNode): boolean => at(node.kustomization?.content, 'kind') === 'Component';
  const own = (node: TreeNode): number =>
    (defined(node).some(({ content }) => isHelmRelease(content)) ? HAS_RELEASE : 0) |
    (defined(node).some(({ content }) => isHelmChart(content)) ? HAS_CHART : 0) |
    (node.outside.length > 0 || (isComponent(node) && node.includedBy.length === 0) ? REACHES_OUTSIDE : 0);
  const below = tree.spread(own, (node) => node.includedBy);
  const flags = tree.spread(
    (node) => below.get(node) ?? 0,
    (node) => node.includes.filter(isComponent),
  );
  return (node) => flags.get(node) ?? 0;
}

function namesOf(objects: InputObject[], isWanted: (content: unknown) => boolean): Names {
  const names: Names = new Map();
  for (const { content } of objects.filter((object) => isWanted(object.content))) {
    const name = textAt(content, 'metadata', 'name');
    names.set(name, (names.get(name) ?? new Set()).add(textAt(content, 'metadata', 'namespace')));
  }
  return names;
}

function has(names: Names, { name, namespace }: ReleaseTarget): boolean {
  const namespaces = name === undefined ? undefined : names.get(name);
  return !!namespaces && (!namespace || namespaces.has(namespace) || namespaces.has(undefined));
}

function finding({ use, object, path, name }: ReleaseTarget, level: Finding['level'], rest: string): Finding {
  const field = spelled(path);
  const message = `${field}: this ${use} targets ${name ? `HelmRelease ${name}` : 'HelmReleases'}, ${rest}`;
  return { level, file: object.file, line: object.lineOf(path), field, message };
}
