/** Adds the accounts that the Jobs of the new HelmCharts run as, with the rights that Flux had. */
import { posix } from 'node:path';
import { DEFAULT_ACCOUNT } from '../../../api/names.js';
import { accountObjects } from '../../installation/runner-account.js';
import { toYaml } from '../../output/yaml.js';
import { groupBy } from '../collections.js';
import { kindOf, namespaceOf } from '../kinds.js';
import { isAccount } from '../kustomize/builds.js';
import type { Applied } from '../kustomize/flux-builds.js';
import type { Build, Step } from '../kustomize/patches.js';
import type { Context } from '../obstacles.js';
import type { Releases } from '../releases.js';
import type { Changes } from '../repository/changes.js';
import { textAt, valueAt, type Manifest } from '../repository/manifest.js';

/** Several Flux Kustomizations may share an account, and the Job that uninstalls a pruned HelmChart still needs it. */
const ANNOTATIONS = {
  'kustomize.toolkit.fluxcd.io/ssa': 'IfNotPresent',
  'kustomize.toolkit.fluxcd.io/prune': 'disabled',
};

interface Need {
  release: Step;
  namespace?: string;
  /** The build that gets the account. No other build includes it, so no build gets the account twice. */
  home: Build;
}

/** Returns the account that Flux impersonates for a release that names none, if the repository locks Flux down. */
export function defaultAccountIn(manifests: Manifest[]): string | undefined {
  for (const { text, content } of manifests) {
    const flag = /^[^#\n]*--default-service-account=([\w.-]+)/m.exec(text)?.[1];
    if (flag && kindOf(content) !== 'CustomResourceDefinition') return flag;
    const isLockedDown = (cluster: unknown): boolean => valueAt(cluster, 'multitenant') === true;
    const cluster = ['spec.cluster', 'spec.values.instance.cluster']
      .map((path) => valueAt(content, path))
      .find(isLockedDown);
    if (cluster) return textAt(cluster, 'tenantDefaultServiceAccount') ?? 'default';
    const lockdown = valueAt(content, 'spec.values.multitenancy');
    if (valueAt(lockdown, 'enabled') === true) return textAt(lockdown, 'defaultServiceAccount') ?? 'default';
  }
  return undefined;
}

/** Returns how many accounts were added. */
export function addAccounts(context: Context, applied: Applied, releases: Releases, changes: Changes): number {
  const { repository, converter } = context;
  const needs = applied.roots.flatMap((root) =>
    root.steps
      .filter((step) => releases.migrated.has(step.manifest) && !step.isDeleted)
      .filter((step) => !converter.convert(step.content, step).spec.serviceAccountName)
      .flatMap((step) => needsOf(step, applied)),
  );
  let count = 0;
  for (const [home, own] of groupBy(needs, (need) => need.home)) {
    const { kustomization, folder } = home;
    const present = new Set(
      home.steps.filter(({ content }) => isAccount(content)).map(({ content }) => namespaceOf(content)),
    );
    const isRenamed = ['namePrefix', 'nameSuffix'].some((key) => textAt(kustomization?.content, key));
    const targets = new Set(applied.appliers.get(home)?.map(({ content }) => textAt(content, 'spec.targetNamespace')));
    // A Kustomization that runs as an account of its own may not be allowed to bind a cluster admin.
    const isTenant = applied.appliers.get(home)?.some(({ content }) => textAt(content, 'spec.serviceAccountName'));
    for (const [namespace, [first]] of groupBy(own, (need) => need.namespace)) {
      if (!first || (namespace && present.has(namespace))) continue;
      const { manifest } = first.release;
      const name = `${DEFAULT_ACCOUNT}-${namespace?.replace(/[^\w-]/g, '')}.yaml`;
      const file = posix.join(folder, name);
      const isWritable = ![file, kustomization?.file ?? file].some((each) => repository.whyNotWritable(each));
      if (!namespace || isTenant || isRenamed || targets.size > 1 || !isWritable) {
        const command = `kubectl helmchart enable ${namespace ?? 'NAMESPACE'} --cluster-admin`;
        changes.lose(manifest, `no account for its Jobs could be added, so run: ${command}`);
        continue;
      }
      changes.create(file, accountFor(namespace));
      if (kustomization) changes.edit(kustomization, { path: ['resources'], append: [name] });
      const text = `${DEFAULT_ACCOUNT} is a cluster admin, as Flux was. Whoever can create a pod in its namespace can use those rights, so bind a smaller role where you can.`;
      changes.remarks.push({ kind: 'Warning', place: file, text });
      count++;
    }
  }
  return count;
}

function needsOf(release: Step, { appliers }: Applied): Need[] {
  const kustomizations: Step[] = [];
  for (let step: Step | undefined = release; step && kustomizations.length === 0; step = step.previous)
    kustomizations.push(...(appliers.get(step.build) ?? []));
  if (kustomizations.length === 0) return [{ release, namespace: namespaceOf(release.content), home: release.build }];
  return kustomizations.map((applier) => {
    const namespace = textAt(applier.content, 'spec.targetNamespace') ?? namespaceOf(release.content);
    // The build that holds all the Flux Kustomizations of a namespace needs only one account for them.
    let parent: Step | undefined = applier;
    while (parent && textAt(parent.build.kustomization?.content, 'namespace') !== namespace) parent = parent.previous;
    const isShared = !!namespace && !!parent && !namespace.includes('${');
    return { release, namespace, home: isShared ? applier.build : release.build };
  });
}

function accountFor(namespace: string): string {
  return accountObjects({ account: DEFAULT_ACCOUNT, namespace, isClusterAdmin: true })
    .map((object) => toYaml({ ...object, metadata: { ...object.metadata, annotations: ANNOTATIONS } }))
    .join('---\n');
}
