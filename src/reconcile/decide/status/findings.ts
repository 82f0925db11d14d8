/** How what a check has found is entered in the ledger. One that has failed may have found something all the same. */
import type { Attempt, Outcome } from '../../../api/status.js';
import type { Result } from '../../../job/read/result.js';
import type { Ledger } from './record.js';

type Report = Result['report'];

/** `attempt` is the check, with its outcome. */
export function recordCheck(ledger: Ledger, attempt: Attempt & { outcome: Outcome }, report: Report): Ledger {
  const { at, result, message } = attempt.outcome;
  const error = result === 'Succeeded' ? undefined : message;
  const check = { at, error, warning: report?.warnings?.[0]?.message, drift: report?.drift };
  if (attempt.follows) return beside({ ...ledger, attempt }, check, report);

  const hasSeenRelease = !error || !!report?.release || !!report?.deployed;
  if (!hasSeenRelease) return { ...ledger, attempt, check: { ...check, release: ledger.check?.release } };
  const { release, digest, sourceDigest } = attempt;
  return {
    ...ledger,
    // An older runner would apply the upgrade whatever it deletes, but it can plan it.
    attempt: { ...attempt, planFirst: (report?.outdated && !report.reviews) || undefined },
    release: { ...ledger.release, ...release, ...report?.deployed, digest, sourceDigest, outdated: report?.outdated },
    check: { ...check, release: report?.release },
  };
}

/** For a check of a release that is not at the spec. It vouches for no inputs. */
function beside(ledger: Ledger & { attempt: Attempt }, check: NonNullable<Ledger['check']>, report: Report): Ledger {
  const { attempt, release: known } = ledger;
  const wasMissing = ledger.check?.release === 'Missing';
  const { deployed, release: found, outdated } = report ?? {};
  const isAnothers = !!deployed && !!known?.revision && (wasMissing || deployed.revision !== known.revision);
  const finding = found ?? (isAnothers ? 'Changed' : ledger.check?.release);
  const release = known && { ...known, ...deployed };
  const next = { ...ledger, release, check: { ...check, release: finding } };

  // The plan or the failure was about a chart that the source no longer gives.
  if (outdated === 'Chart') {
    const alone = { ...attempt, follows: undefined, awaits: undefined };
    return { ...next, attempt: alone, release: release && { ...release, outdated: 'Chart' }, plan: undefined };
  }
  // A plan is true only of the revision that it was made against.
  const hasMoved = isAnothers || (found === 'Missing' && !wasMissing);
  return hasMoved ? { ...next, plan: undefined } : next;
}
