/** What in a change a person should see before it is applied. All of this is pure. */
import { isDeepStrictEqual } from 'node:util';
import type { FoundRisk } from '../../../../src/api/status/risks.js';
import { hasHigherMajor, isLower } from '../../chart/versions.js';
import { groupOf, isCrd, isKind, isWorkload, type KubeObject } from '../../objects/manifest.js';
import { subjectOf, type Difference } from '../difference.js';
import type { Forecast } from '../forecast.js';
import { lossesOf } from './crds.js';
import { firstOf } from './losses.js';
import { rightsGained, subjectsGained } from './rights.js';

const RBAC = 'rbac.authorization.k8s.io';

interface Chart {
  name: string;
  version: string;
}

/** All but the losses. `deployed` is absent for an install. */
export function risksOf({ differences, refused }: Forecast, deployed: Chart | undefined, next: Chart): FoundRisk[] {
  return [
    ...refused.map((each) => ({ kind: 'Refused', ...each })),
    ...differences.flatMap(statefulSetReplaced),
    ...(deployed ? versionRisks(deployed, next) : []),
    ...[crdNarrowed, rightsWidened].flatMap((rule) => differences.flatMap(rule)),
  ];
}

/** Whether a change of the object's content can be one of those risks. */
export function mayChangeRiskily(object: KubeObject): boolean {
  return isCrd(object) || groupOf(object) === RBAC;
}

/** The workloads that will replace their pods. */
export function restartsIn({ differences }: Forecast): string[] {
  type Workload = KubeObject & { spec?: { template?: unknown; updateStrategy?: { type?: string } | null } | null };
  const restarts = ({ action, hook, fields = [], ...sides }: Difference): boolean => {
    const { before, after }: { before?: Workload; after?: Workload } = sides;
    if (action !== 'Change' || hook || !after || !isWorkload(after)) return false;
    if (after.spec?.updateStrategy?.type === 'OnDelete') return false;
    const isRewritten = !!before && !isDeepStrictEqual(before.spec?.template, after.spec?.template);
    return isRewritten || fields.some((path) => path.startsWith('/spec/template/'));
  };
  return differences.filter(restarts).map(subjectOf);
}

function statefulSetReplaced(difference: Difference): FoundRisk[] {
  const { action, before, destructive, hook } = difference;
  if (action !== 'Remove' || destructive || hook || !isKind(before, 'apps', 'StatefulSet')) return [];
  const message = 'is deleted, and a workload that takes its place does not get its volumes';
  return [{ kind: 'StatefulSetReplaced', object: subjectOf(difference), message }];
}

function crdNarrowed(difference: Difference): FoundRisk[] {
  const { before, after } = difference;
  if (!before || !after || !isCrd(after)) return [];
  return listing('CrdNarrowed', difference, 'loses', lossesOf(before, after));
}

function rightsWidened(difference: Difference): FoundRisk[] {
  const { before, after } = difference;
  if (!after) return [];
  if (isKind(after, RBAC, 'ClusterRole'))
    return listing('RightsWidened', difference, 'gains', rightsGained(before, after));
  return isKind(after, RBAC, 'ClusterRoleBinding')
    ? listing('RightsWidened', difference, 'gives', subjectsGained(before, after))
    : [];
}

function versionRisks(deployed: Chart, next: Chart): FoundRisk[] {
  const risk = (kind: string, message: string): FoundRisk[] => [
    { kind, object: `Chart ${deployed.name}`, message, details: [deployed.version, next.name, next.version] },
  ];
  const step = `from ${deployed.version} to ${next.version}`;
  if (deployed.name !== next.name) return risk('MajorVersion', `is replaced by the chart ${next.name}`);
  if (isLower(next.version, deployed.version)) return risk('Downgrade', `goes down ${step}`);
  return hasHigherMajor(next.version, deployed.version)
    ? risk('MajorVersion', `goes ${step}, a new major version`)
    : [];
}

function listing(kind: string, difference: Difference, verb: string, details: string[]): FoundRisk[] {
  const message = `${verb} ${firstOf(details)}`;
  return details.length > 0 ? [{ kind, object: subjectOf(difference), message, details }] : [];
}
