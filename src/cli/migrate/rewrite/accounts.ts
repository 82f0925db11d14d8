/** Adds the accounts that the Jobs of the new HelmCharts run as, with the rights that Flux had. */
import { posix } from 'node:path';
import { DEFAULT_ACCOUNT } from '../../../api/names.js';
import { accountObjects } from '../../installation/runner-account.js';
import type { Content } from '../../input/objects.js';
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
import type { Repository } from '../repository/repository.js';

export const NOT_PRUNED = 'kustomize.toolkit.fluxcd.io/prune';

/** Several Flux Kustomizations may share an account, and the Job that uninstalls a pruned HelmChart still needs it. */
const ANNOTATIONS = {
  'kustomize.toolkit.fluxcd.io/ssa': 'IfNotPresent',
  [NOT_PRUNED]: 'disabled',
};

const IS_ADMIN = `${DEFAULT_ACCOUNT} is a cluster admin, as Flux was. Whoever can create a pod in its namespace can use those rights, so bind a smaller role where you can.`;

export interface Account {
  home: Build;
  objects: Content[];
}

interface Need {
  release: Step;
  namespace?: string;
  /** The build that gets the account. No other build includes it, so no build gets the account twice. */
  home?: Build;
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

/** Returns the accounts that were added. */
export function addAccounts(context: Context, applied: Applied, releases: Releases, changes: Changes): Account[] {
  const { repository, builds, converter } = context;
  const needs = applied.roots.flatMap((root) =>
    root.steps
      .filter((step) => releases.migrated.has(step.manifest) && !step.isDeleted)
      .filter((step) => !converter.convert(step.content, step).spec.serviceAccountName)
      .flatMap((step) => needsOf(step, applied)),
  );
  const accounts: Account[] = [];
  // Files that nothing lists may all end up in one build, so they share one account for each namespace.
  const unlisted = new Map<string, string>();
  for (const [home, own] of groupBy(needs, (need) => need.home)) {
    const present = new Set(
      home?.steps.filter(({ content }) => isAccount(content)).map(({ content }) => namespaceOf(content)),
    );
    for (const [namespace, [first]] of groupBy(own, (need) => need.namespace)) {
      if (!first || (namespace && present.has(namespace))) continue;
      const why = whyNoAccount(home, namespace, applied, repository);
      if (why || !home || !namespace) {
        const command = `kubectl helmchart enable ${namespace ?? 'NAMESPACE'} --cluster-admin`;
        changes.lose(first.release.manifest, `no account for its Jobs could be added, because ${why}. Run: ${command}`);
        continue;
      }
      const name = `${DEFAULT_ACCOUNT}-${namespace.replace(/[^\w-]/g, '')}.yaml`;
      const file = posix.join(home.folder, name);
      const isListed = !!home.kustomization || builds.isBuilt(home.folder);
      if (!isListed && unlisted.has(namespace)) {
        const text = `The account for its Jobs is in ${unlisted.get(namespace)}. Copy that if the two are for different clusters.`;
        changes.remarks.push({ kind: 'Warning', place: first.release.manifest.file, text });
        continue;
      }
      if (!isListed) unlisted.set(namespace, file);
      const objects = accountFor(namespace);
      changes.create(file, objects.map((object) => toYaml(object)).join('---\n'));
      if (home.kustomization) changes.edit(home.kustomization, { path: ['resources'], append: [name] });
      changes.remarks.push({ kind: 'Warning', place: file, text: IS_ADMIN });
      accounts.push({ home, objects });
    }
  }
  return accounts;
}

/** Says why an account in this build would not be applied as it is written, if that is so. */
function whyNoAccount(
  home: Build | undefined,
  namespace: string | undefined,
  { appliers }: Applied,
  repository: Repository,
): string | undefined {
  if (!namespace) return 'neither it nor a kustomization names its namespace';
  if (!home) return 'Flux applies its folder both alone and as part of another, which would get the account twice';
  const { kustomization, folder } = home;
  const beside = repository.kustomizationIn(folder);
  if (!kustomization && beside) return `${beside} is a component, or does not list the release`;
  const flux = (appliers.get(home) ?? []).map(({ manifest, content }) => ({ file: manifest.file, spec: content.spec }));
  const specs = [...(kustomization ? [{ file: kustomization.file, spec: kustomization.content }] : []), ...flux];
  for (const { file, spec } of specs) {
    const affix = ['namePrefix', 'nameSuffix'].find((key) => textAt(spec, key));
    if (affix) return `the ${affix} in ${file} would rename it`;
    if (textAt(spec, 'serviceAccountName'))
      return `the serviceAccountName in ${file} may not be allowed to bind a cluster admin`;
    if ((textAt(spec, 'targetNamespace') ?? namespace) !== namespace)
      return `the targetNamespace in ${file} would move it`;
  }
  const refusal = repository.whyNotWritable(kustomization?.file ?? folder);
  return refusal ?? (repository.isInPath(folder) ? undefined : `${folder} is outside the path`);
}

/** Lists a need for each Flux Kustomization that applies the release, in its last build or in an earlier one. */
function needsOf(release: Step, { appliers }: Applied): Need[] {
  const needs: Need[] = [];
  for (let step: Step | undefined = release; step; step = step.previous) {
    for (const applier of appliers.get(step.build) ?? []) {
      const namespace = textAt(applier.content, 'spec.targetNamespace') ?? namespaceOf(step.content);
      // The build that holds the Flux Kustomizations of a namespace needs only one account for them all.
      const isShared =
        !!namespace &&
        !namespace.includes('${') &&
        namespaceOf(applier.content) === namespace &&
        !textAt(applier.content, 'spec.serviceAccountName');
      const isCertain = !textAt(applier.content, 'spec.path')?.includes('${');
      if (isShared) needs.push({ release, namespace, home: applier.build });
      else if (step === release) needs.push({ release, namespace, home: release.build });
      else if (isCertain) needs.push({ release, namespace });
    }
  }
  return needs.length > 0 ? needs : [{ release, namespace: namespaceOf(release.content), home: release.build }];
}

function accountFor(namespace: string): Content[] {
  return accountObjects({ account: DEFAULT_ACCOUNT, namespace, isClusterAdmin: true }).map((object) => ({
    ...object,
    metadata: { ...object.metadata, annotations: ANNOTATIONS },
  }));
}
