/** What an uninstall would delete and leave, by the inventory and the guard that it would use. It writes nothing. */
import type { UninstallRequest } from '../../../../src/api/runner/request.js';
import { readOnly } from '../../gate/gate.js';
import { Guard } from '../../gate/guard.js';
import { staysForItsDependents, type Verdict } from '../../gate/rules.js';
import { describeData, describeKept } from '../../gate/words.js';
import { byId } from '../../objects/change.js';
import { isStatefulSet } from '../../objects/data/stateful-sets.js';
import { nameOf } from '../../objects/manifest.js';
import { hideSecretsOfRevisions } from '../../release/record/secrecy.js';
import { observe } from '../../release/state.js';
import { inventoryOf } from '../inventory.js';
import { releaseContextOf, type World } from '../world.js';

export interface UninstallPreview {
  /** Why the release would stay as it is, if it would. */
  leftBecause?: string;
  /** Every object that would be deleted. */
  deleted: string[];
  /** Those among them that hold data, each with how much. */
  data: string[];
  /** A sentence for each object that would stay. */
  kept: string[];
  warnings: string[];
}

export async function previewUninstall(request: UninstallRequest, world: World): Promise<UninstallPreview> {
  const context = releaseContextOf(request, { ...world, endpoint: readOnly(world.endpoint) });
  const { log } = context;
  hideSecretsOfRevisions(context);
  const { revisions, state } = await observe(context);
  const [latest] = revisions;
  if (!latest || state === 'Unmanaged') {
    const leftBecause = latest ? 'this HelmChart did not deploy it' : undefined;
    return { leftBecause, deleted: [], data: [], kept: [], warnings: [] };
  }

  const { objects, otherData, step, terms } = await inventoryOf(context, latest, revisions, request);
  const guard = new Guard(context, step, terms);
  const judged = await Promise.all([...byId([...objects, ...otherData]).values()].map((each) => guard.judge(each)));
  const verdicts = judged.filter((each) => each !== undefined).map(afterDisowningClaims);
  const going = verdicts.filter(({ keptBecause }) => !keptBecause);
  const redact = (text: string): string => log.redact(text);
  return {
    deleted: going.map(({ object }) => redact(nameOf(object))),
    data: going.filter(({ data }) => data.length > 0).map((each) => redact(describeData(each))),
    kept: verdicts.filter(({ keptBecause }) => keptBecause).map((each) => redact(describeKept(each))),
    warnings: log.warnings.map(({ message }) => message),
  };
}

/** An uninstall frees a StatefulSet of its claims, and can then delete it. */
function afterDisowningClaims(verdict: Verdict): Verdict {
  const { object } = verdict;
  return isStatefulSet(object) && staysForItsDependents(verdict) ? { object, data: [] } : verdict;
}
