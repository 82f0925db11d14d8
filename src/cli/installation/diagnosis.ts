/** The checks that `doctor` runs. */
import manifest from '../../../package.json' with { type: 'json' };
import { placeOf, type HelmChart } from '../../api/chart.js';
import { crds, type Crd, type JsonSchema } from '../../api/crd.js';
import { DEFAULT_ACCOUNT, enableCommand, GROUP } from '../../api/names.js';
import type { Cluster } from '../../kube/cluster.js';
import type { Ref } from '../../kube/resource.js';
import { hasCode } from '../../kube/transport.js';
import type { V1Lease, V1ObjectMeta } from '../../kube/types.js';
import { findInstallations, notWatched, watches, type Installation } from './controllers.js';

export interface Finding {
  level: 'ok' | 'note' | 'problem';
  message: string;
}

const OTHER_HELMCHARTS = { 'helmcharts.helm.cattle.io': 'k3s', 'helmcharts.source.toolkit.fluxcd.io': 'Flux' };
/** Far longer than a Lease lasts, since this machine's clock may differ from the leader's. */
const STALE_LEASE_MS = 60_000;

const OLD_DEPLOY = 'If that is left of an earlier deploy/, the changelog has the steps that remove it.';

const ok = (message: string): Finding => ({ level: 'ok', message });
const note = (message: string): Finding => ({ level: 'note', message });
const problem = (message: string): Finding => ({ level: 'problem', message });

export async function diagnose(cluster: Cluster): Promise<Finding[]> {
  const ofCrds = await unlessForbidden('the CRDs', checkCrds(cluster));
  return [...ofCrds, ...(await unlessForbidden('the controllers', checkControllers(cluster)))];
}

function unlessForbidden(what: string, findings: Promise<Finding[]>): Promise<Finding[]> {
  return findings.catch((error: unknown) => {
    if (!hasCode(error, 403)) throw error;
    return [problem(`You may not check ${what}, so ask a cluster admin to: ${error.message}`)];
  });
}

async function checkCrds(cluster: Cluster): Promise<Finding[]> {
  const read = (name: string): Promise<Crd | undefined> =>
    cluster.resource<Crd>('apiextensions.k8s.io/v1', 'customresourcedefinitions').get({ namespace: '', name });
  const findings: Finding[] = [];
  for (const wanted of crds) {
    const name = `${wanted.spec.names.plural}.${GROUP}`;
    const live = await read(name);
    const present = live && fieldsOf(live);
    const lacking = present && fieldsOf(wanted).filter((field) => !present.includes(field));
    if (!lacking) findings.push(problem(`The CRD ${name} is missing. Install the controller, or apply crds/.`));
    else if (lacking.length === 0) findings.push(ok(`The CRD ${name} is current.`));
    else
      findings.push(
        problem(`The CRD ${name} is older than this plugin, and lacks ${lacking[0]}. Apply the new crds/.`),
      );
  }
  for (const [name, project] of Object.entries(OTHER_HELMCHARTS)) {
    if (await read(name))
      findings.push(note(`${project} has a HelmChart kind too. With kubectl, write helmcharts.${GROUP}.`));
  }
  return findings;
}

function fieldsOf({ spec }: Crd): string[] {
  const below = ({ properties = {} }: JsonSchema, prefix: string): string[] =>
    Object.entries(properties).flatMap(([name, field]) => [
      prefix + name,
      ...below(field as JsonSchema, `${prefix}${name}.`),
    ]);
  return spec.versions.flatMap(({ schema }) => below(schema.openAPIV3Schema, ''));
}

async function checkControllers(cluster: Cluster): Promise<Finding[]> {
  const installations = await findInstallations(cluster);
  if (installations.length === 0)
    return [problem('No Deployment of the controller was found. Install it, unless you run it outside the cluster.')];
  const ofEach = await Promise.all(installations.map((each) => checkController(cluster, each)));
  return [
    ...ofEach.flat(),
    ...checkOverlaps(installations),
    ...(await checkLeftoverBinding(cluster)),
    ...(await checkNamespaces(cluster, installations)),
  ];
}

/** Finds controllers that serve the same HelmCharts. Each has its own Lease, so both would act. */
function checkOverlaps(installations: Installation[]): Finding[] {
  const overlap = (a: Installation, b: Installation): boolean =>
    a.env.CHART_SELECTOR === b.env.CHART_SELECTOR &&
    (a.namespaces.length === 0 || a.namespaces.some((namespace) => watches(b, namespace)));
  return installations.flatMap((a, index) =>
    installations
      .slice(index + 1)
      .filter((b) => overlap(a, b))
      .map((b) =>
        problem(`The controllers ${a.key} and ${b.key} serve the same HelmCharts. Remove one. ${OLD_DEPLOY}`),
      ),
  );
}

/** Finds the cluster-admin binding of an earlier deploy/. One that Helm or `enable` made is intended. */
async function checkLeftoverBinding(cluster: Cluster): Promise<Finding[]> {
  const name = `${DEFAULT_ACCOUNT}:default:cluster-admin`;
  const bindings = cluster.resource<{ metadata: V1ObjectMeta }>('rbac.authorization.k8s.io/v1', 'clusterrolebindings');
  const {
    labels = {},
    annotations = {},
    ownerReferences,
  } = (await bindings.get({ namespace: '', name }))?.metadata ?? {};
  const isLeftover = labels['app.kubernetes.io/name'] && !annotations['meta.helm.sh/release-name'] && !ownerReferences;
  const message = `The ClusterRoleBinding ${name} makes a cluster admin of whoever can create a pod in default.`;
  return isLeftover ? [problem(`${message} ${OLD_DEPLOY}`)] : [];
}

async function checkController(cluster: Cluster, installation: Installation): Promise<Finding[]> {
  const { key, version, readyReplicas, namespaces, lease } = installation;
  const { spec } = (await cluster.resource<V1Lease>('coordination.k8s.io/v1', 'leases').get(lease)) ?? {};
  const isLed = !!spec?.holderIdentity && Date.now() - Date.parse(String(spec.renewTime)) < STALE_LEASE_MS;
  const look = `See why with: kubectl describe pods -n ${lease.namespace} -l app.kubernetes.io/name=helm-controller`;
  const findings = [
    readyReplicas > 0 && isLed
      ? ok(`The controller ${key} has a leader, and watches ${namespaces.join(', ') || 'every namespace'}.`)
      : problem(`The controller ${key} has no ${readyReplicas > 0 ? 'leader' : 'ready replica'}. ${look}`),
  ];
  if (version !== manifest.version)
    findings.push(
      note(`The controller ${key} has version ${version}, and this plugin ${manifest.version}. Upgrade the older.`),
    );
  for (const name of namespaces) {
    if (!(await cluster.resource('v1', 'namespaces').get({ namespace: '', name })))
      findings.push(
        problem(`The controller ${key} watches ${name}, which does not exist. Take it out of watchNamespaces.`),
      );
  }
  return findings;
}

/** Checks each namespace that has HelmCharts. */
async function checkNamespaces(cluster: Cluster, installations: Installation[]): Promise<Finding[]> {
  const charts = await cluster.charts.list('', {}).catch((error: unknown) => {
    if (hasCode(error, 404)) return [];
    throw error;
  });
  const findings: Finding[] = [];
  for (const namespace of new Set(charts.map(({ metadata }) => metadata.namespace))) {
    const [watcher] = installations.filter((each) => watches(each, namespace));
    const own = charts.filter(({ metadata }) => metadata.namespace === namespace);
    if (!watcher) {
      findings.push(problem(notWatched(namespace)));
      continue;
    }
    const accountOf = ({ spec }: HelmChart): string => spec.serviceAccountName || watcher.account;
    for (const name of new Set(own.map(accountOf))) {
      const users = own.filter((chart) => accountOf(chart) === name);
      findings.push(await checkAccount(cluster, { namespace, name }, users));
    }
  }
  return findings;
}

async function checkAccount(cluster: Cluster, account: Ref, charts: HelmChart[]): Promise<Finding> {
  const { namespace, name } = account;
  const command = enableCommand(namespace, name);
  if (!(await cluster.resource('v1', 'serviceaccounts').get(account)))
    return problem(`Jobs in ${namespace} lack the account ${name}. Create it with: ${command}`);
  for (const chart of charts) {
    const place = placeOf(chart).namespace;
    // The only right that every chart needs is to write Helm's release record.
    if (await cluster.mayCreate(account, `${chart.spec.driver ?? 'secret'}s`, place)) continue;
    return problem(
      `Jobs in ${namespace} run as ${name}, which may not keep the release of ${chart.metadata.name} in ${place}. ` +
        `Bind a role there, or run: ${command}${place === namespace ? '' : ' --cluster-admin'}`,
    );
  }
  return ok(`Jobs in ${namespace} have their account, ${name}.`);
}
