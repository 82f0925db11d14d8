/** The rule on data: whether an object may be deleted. All of this is pure. */
import type { DeletionPolicy } from '../../../src/api/spec/spec.js';
import type { Place } from '../../../src/api/status/status.js';
import type { Existing, Holding } from '../objects/data/dependents.js';
import type { Addressed, Live } from '../objects/live.js';
import { groupOf, isClaim, isCrd, isHelmChart, isKind, isNamespace } from '../objects/manifest.js';
import { HOOK, isOwnedByAnother, ownerOf, RESOURCE_POLICY } from '../objects/ownership.js';

/** What is known of an upgrade, a rollback, an uninstall, a test or a cleanup when it begins. */
export interface Step {
  release: Place;
  /** The objects that leave the release. */
  leaving: Live;
  /** The objects and hooks of the revision that it makes. */
  needed: Addressed[];
  /** Those of them that exist and have owners. */
  neededAndOwned?: Existing[];
  /** The namespaces of the Job and of the release's records, for as long as those are needed. */
  neededNamespaces: string[];
  /** By id, the hooks that it runs. */
  hooks: ReadonlySet<string>;
  /** By id, the hooks of the revision that it replaces. What those have left is no data. */
  formerHooks?: ReadonlySet<string>;
  /** By id, the objects that stay for a reason which the objects themselves do not show. */
  protections: ReadonlyMap<string, KeptBecause>;
  /** For a stored revision that is not deployed. An object that it names may never have been the release's. */
  needsOwner?: boolean;
  takesOwnership?: boolean;
  defaultDeletionPolicy: DeletionPolicy;
}

export const KEPT_BECAUSE = {
  Policy: 'its helm.sh/resource-policy says so',
  OtherRelease: 'it belongs to another release',
  NoRelease: 'Helm did not create it',
  Needed: 'the release still needs it',
  Adopted: 'it was there before the revision that failed',
  ShippedCrd: 'the chart has it in crds/',
  Passwords: 'it may have the password of data that stays',
  HoldsKept: 'it holds an object that has to stay',
  Unseen: 'the Job cannot see whether it holds data',
  Scale: 'scaling it down would delete claims',
  Data: 'it holds data',
} as const;

export type KeptBecause = keyof typeof KEPT_BECAUSE;

export interface Verdict {
  object: Existing;
  /** What would be lost with the object. It has the object itself if that is a volume. */
  data: Existing[];
  /** Absent if it may be deleted. */
  keptBecause?: KeptBecause;
  /** The object that has to stay, or why the Job cannot see. */
  detail?: string;
}

/** By the id of an object that may be deleted although it holds data, the ids of the volumes that may go with it. */
export type Consent = ReadonlyMap<string, ReadonlySet<string>> | 'Purge';

/** What Kubernetes, OpenShift and Istio put in every namespace. Endpoints only ever go with a Service. */
const IN_EVERY_NAMESPACE = new RegExp(
  '^(ServiceAccount (default|builder|deployer)|ConfigMap (kube-root-ca\\.crt|openshift-service-ca\\.crt|istio-ca-root-cert)' +
    '|RoleBinding system:(deployers|image-builders|image-pullers)|Endpoints .*)$',
);

export function judge(holding: Holding, step: Step, consent: Consent): Verdict {
  const { object, dependents, unseen, isContainer } = holding;
  const data = [object, ...dependents].filter((each) => isData(each, step));
  const keep = (keptBecause: KeptBecause, detail?: string): Verdict => ({ object, data, keptBecause, detail });

  const protection = step.hooks.has(object.id) ? whyNotReplaced(object, step, data) : whyProtected(object, step);
  if (protection) return keep(protection);
  const staying = dependents.find((each) => whyProtected(each, step)) ?? neededIn(object, step);
  if (staying) return keep('HoldsKept', `${staying.kind} ${staying.metadata.name}`);
  if (unseen && isContainer) return keep('Unseen', unseen);
  return data.length === 0 || isConsentedTo(object, data, consent) ? { object, data } : keep('Data');
}

/** Why an object may not be deleted in order to be created again. If it `leavesDependents`, none of them goes along. */
export function whyNotRecreated(holding: Holding, step: Step, leavesDependents: boolean): KeptBecause | undefined {
  const { object, isContainer } = holding;
  const dependents = leavesDependents ? [] : holding.dependents;
  const checks: [KeptBecause, unknown][] = [
    ['OtherRelease', isOwnedByAnother(step.release, object.metadata)],
    ['Data', isContainer || [object, ...dependents].some((each) => isData(each, step))],
    ['HoldsKept', dependents.some((each) => whyProtected(each, step))],
  ];
  return checks.find(([, holds]) => holds)?.[0];
}

/** Whether a hook's name is taken by an object that the release may not replace. */
export function isAnothers({ keptBecause }: Verdict): boolean {
  return keptBecause === 'NoRelease' || keptBecause === 'OtherRelease';
}

/** Whether it could go if it took nothing along. */
export function staysForItsDependents({ keptBecause }: Verdict): boolean {
  return keptBecause === 'Data' || keptBecause === 'HoldsKept';
}

/** A claim or a PersistentVolume. A pod's ephemeral claim is none, since it is made anew for each pod. */
export function isVolume(object: Addressed): boolean {
  const { name, ownerReferences = [] } = object.metadata;
  const isEphemeral = ownerReferences.some((owner) => owner.kind === 'Pod' && name.startsWith(`${owner.name}-`));
  return isClaim(object) ? !isEphemeral : isKind(object, '', 'PersistentVolume');
}

function isData(object: Existing, step: Step): boolean {
  const purges = isHelmChart(object) && (object.deletionPolicy ?? step.defaultDeletionPolicy) === 'Purge';
  return isVolume(object) || purges || (!!object.isContent && !isIncidental(object, step));
}

/** Whether nothing is lost with this part of a namespace or a CRD, beyond what its owner or the release stands for. */
function isIncidental(object: Existing, step: Step): boolean {
  const { name, ownerReferences = [] } = object.metadata;
  const leavingUids = [...step.leaving.values()].map(({ uid }) => uid);
  const goesAnyway = step.leaving.has(object.id) || ownerReferences.some(({ uid }) => leavingUids.includes(uid));
  const isHelms = !!step.formerHooks?.has(object.id) || !!releaseRecordedBy(object);
  return goesAnyway || isHelms || !!object.isOwnedThere || IN_EVERY_NAMESPACE.test(`${object.kind} ${name}`);
}

/** These hold whatever was approved. */
export function whyProtected(object: Existing, step: Step): KeptBecause | undefined {
  const { id, metadata } = object;
  const recorded = releaseRecordedBy(object);
  const isOurRecord = recorded === step.release.name && object.namespace === step.release.namespace;
  const checks: [KeptBecause | undefined, unknown][] = [
    ['OtherRelease', isOwnedByAnother(step.release, metadata) || (recorded && !isOurRecord)],
    ['Policy', metadata.annotations?.[RESOURCE_POLICY] === 'keep'],
    ['NoRelease', step.needsOwner && step.leaving.has(id) && !ownerOf(metadata)],
    [step.protections.get(id), step.protections.has(id)],
    ['Needed', step.needed.some((each) => each.id === id)],
    ['Needed', isNamespace(object) && step.neededNamespaces.includes(metadata.name)],
  ];
  return checks.find(([, holds]) => holds)?.[0];
}

/** Helm deletes whatever has a hook's name. What an earlier hook has left bears no release's name, only that it is one. */
function whyNotReplaced(object: Existing, step: Step, data: Existing[]): KeptBecause | undefined {
  const { metadata } = object;
  const isKept = metadata.annotations?.[RESOURCE_POLICY] === 'keep';
  const isOurs = ownerOf(metadata) ?? metadata.annotations?.[HOOK];
  const checks: [KeptBecause, unknown][] = [
    ['OtherRelease', isOwnedByAnother(step.release, metadata)],
    ['Needed', isNamespace(object) && step.neededNamespaces.includes(metadata.name)],
    ['NoRelease', !isOurs && (!step.takesOwnership || isKept)],
    // Charts put this policy on hooks that they still mean to be replaced, so it counts only for data.
    ['Policy', isKept && data.length > 0],
  ];
  return checks.find(([, holds]) => holds)?.[0];
}

/** An object of the new revision that would be in this namespace or of this CRD, even if it does not exist yet. */
function neededIn(object: Existing, { needed }: Step): Addressed | undefined {
  const { name } = object.metadata;
  if (isNamespace(object)) return needed.find(({ namespace }) => namespace === name);
  const crdOf = (each: Addressed): string => `${each.path?.split('/').at(-2)}.${groupOf(each)}`;
  return isCrd(object) ? needed.find((each) => crdOf(each) === name) : undefined;
}

function releaseRecordedBy({ kind, metadata: { labels } }: Existing): string | undefined {
  return ['Secret', 'ConfigMap'].includes(kind) && labels?.owner === 'helm' ? labels.name : undefined;
}

function isConsentedTo(object: Existing, data: Existing[], consent: Consent): boolean {
  if (consent === 'Purge') return true;
  const volumes = consent.get(object.id);
  return !!volumes && data.filter(isVolume).every(({ id }) => volumes.has(id));
}
