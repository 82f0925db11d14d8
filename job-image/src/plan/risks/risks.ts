/** What in a change a person should see before it is applied. All of this is pure. */
import { isDeepStrictEqual } from 'node:util';
import type { Risk } from '../../../../src/api/status.js';
import { hasHigherMajor, isLower } from '../../chart/versions.js';
import { CRD, groupOf, isWorkload, type KubeObject } from '../../objects/manifest.js';
import { shortDigest } from '../../objects/review.js';
import { subjectOf, type Difference } from '../diff.js';
import type { Forecast } from '../forecast.js';
import { lossesOf } from './crds.js';
import { rightsGained, subjectsGained } from './rights.js';

const RBAC = 'rbac.authorization.k8s.io';
const MAX_DETAILS = 4;

/** `details` are all that the message may name only a few of. An approval covers those and no others. */
export type FoundRisk = Risk & { details?: string[] };

interface Chart {
  name: string;
  version: string;
}

/** `deployed` is absent for an install. */
export function risksOf({ differences, refused }: Forecast, deployed: Chart | undefined, next: Chart): FoundRisk[] {
  return [
    ...refused.map((each) => ({ kind: 'Refused', ...each })),
    ...[dataDeleted, statefulSetReplaced].flatMap((rule) => differences.flatMap(rule)),
    ...(deployed ? versionRisks(deployed, next) : []),
    ...[crdNarrowed, rightsWidened].flatMap((rule) => differences.flatMap(rule)),
  ];
}

export function digestsOf(risks: FoundRisk[]): string[] {
  return risks.map(({ kind, object, details }) => shortDigest(JSON.stringify([kind, object, details]))).sort();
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

function dataDeleted(difference: Difference): FoundRisk[] {
  return difference.destructive
    ? [{ kind: 'DataDeleted', object: subjectOf(difference), message: 'is deleted, with its data' }]
    : [];
}

function statefulSetReplaced(difference: Difference): FoundRisk[] {
  const { action, before, destructive, hook } = difference;
  if (action !== 'Remove' || destructive || hook || !is(before, 'apps', 'StatefulSet')) return [];
  const message = 'is deleted, and a workload that takes its place does not get its volumes';
  return [{ kind: 'StatefulSetReplaced', object: subjectOf(difference), message }];
}

function crdNarrowed(difference: Difference): FoundRisk[] {
  const { before, after } = difference;
  if (!before || !after || !is(after, 'apiextensions.k8s.io', CRD)) return [];
  return listing('CrdNarrowed', difference, 'loses', lossesOf(before, after));
}

function rightsWidened(difference: Difference): FoundRisk[] {
  const { before, after } = difference;
  if (!after) return [];
  if (is(after, RBAC, 'ClusterRole')) return listing('RightsWidened', difference, 'gains', rightsGained(before, after));
  return is(after, RBAC, 'ClusterRoleBinding')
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
  const more = details.length > MAX_DETAILS ? `, and ${details.length - MAX_DETAILS} more` : '';
  const message = `${verb} ${details.slice(0, MAX_DETAILS).join(', ')}${more}`;
  return details.length > 0 ? [{ kind, object: subjectOf(difference), message, details }] : [];
}

function is(object: KubeObject | undefined, group: string, kind: string): boolean {
  return object?.kind === kind && groupOf(object) === group;
}
