/** What in a change a person should see before it is applied. All of this is pure. */
import { isDeepStrictEqual } from 'node:util';
import type { FoundRisk } from '../../../../src/api/status/risks.js';
import { hasHigherMajor, isLower } from '../../chart/versions.js';
import { isCrd, isKind, isWorkload, type KubeObject } from '../../objects/manifest.js';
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

/** A risk that lies in the content of an object. */
interface ContentRule {
  kind: string;
  covers: (object: KubeObject) => boolean;
  verb: string;
  detailsOf: (before: KubeObject | undefined, after: KubeObject) => string[];
}

const CONTENT_RULES: ContentRule[] = [
  {
    kind: 'CrdNarrowed',
    covers: isCrd,
    verb: 'loses',
    detailsOf: (before, after) => (before ? lossesOf(before, after) : []),
  },
  {
    kind: 'RightsWidened',
    covers: (object) => isKind(object, RBAC, 'ClusterRole'),
    verb: 'gains',
    detailsOf: rightsGained,
  },
  {
    kind: 'RightsWidened',
    covers: (object) => isKind(object, RBAC, 'ClusterRoleBinding'),
    verb: 'gives',
    detailsOf: subjectsGained,
  },
];

/** All but the losses. `deployed` is absent for an install. */
export function risksOf({ differences, refused }: Forecast, deployed: Chart | undefined, next: Chart): FoundRisk[] {
  return [
    ...refused.map((each) => ({ kind: 'Refused', ...each })),
    ...differences.flatMap(statefulSetReplaced),
    ...(deployed ? versionRisks(deployed, next) : []),
    ...differences.flatMap(contentRisks).sort((a, b) => a.kind.localeCompare(b.kind)),
  ];
}

/** Whether a change of the object's content can be one of those risks. */
export function mayChangeRiskily(object: KubeObject): boolean {
  return CONTENT_RULES.some(({ covers }) => covers(object));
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

function contentRisks(difference: Difference): FoundRisk[] {
  const { before, after } = difference;
  return CONTENT_RULES.flatMap(({ kind, covers, verb, detailsOf }) => {
    const details = after && covers(after) ? detailsOf(before, after) : [];
    if (details.length === 0) return [];
    return { kind, object: subjectOf(difference), message: `${verb} ${firstOf(details)}`, details };
  });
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
