/**
 * Status can name the present inputs by another digest than the one that they have now. An earlier controller has
 * computed it without a salt, or a Secret has been created again as it was. Neither is a cause for a Job.
 */
import { asksForLatest } from '../../api/chart.js';
import type { Attempt } from '../../api/status/memory.js';
import { readRecord, withRecord } from '../../api/status/record.js';
import { digestFields } from '../../job/digest.js';
import { bothDigestsOf, runOf, sourceFields, specDigestOf } from '../../job/inputs.js';
import { hasSecretValues } from '../../job/related.js';
import { InvalidInput, orInvalid } from '../../job/validation/invalid.js';
import { renderVersion } from '../../job/values/templates.js';
import { appliedBy, requestOf } from './goal.js';
import type { Observed } from './observed.js';
import { latestAttempt } from './progress.js';

export type Inputs = Pick<Observed, 'chart' | 'related'> & Partial<Pick<Observed, 'jobs' | 'pods' | 'live'>>;

/** The same facts, with the present digests in each attempt and in status. */
export function withPresentDigests<T extends Inputs>(observed: T): T {
  const { chart, jobs = [], pods = [] } = observed;
  const latest = latestAttempt({ chart, jobs, pods });
  if (!latest) return observed;
  const names = newNames(observed, latest);
  const renamed = <Digest extends string | undefined>(digest: Digest): Digest =>
    digest?.replace(/^\w+/, (old) => names.get(old) ?? old) as Digest;
  const migrate = <Each extends Attempt | undefined>(attempt: Each): Each => {
    if (!attempt) return attempt;
    const { digest, sourceDigest, accessDigest, base } = attempt;
    const digests = Object.entries({ digest, sourceDigest, accessDigest, base }).filter(([, each]) => each);
    const same = { ...attempt, ...Object.fromEntries(digests.map(([name, each]) => [name, renamed(each)])) };
    return withSpecDigest(observed, same) as Each;
  };

  const { attempt, checkAttempt, release, plan } = readRecord(chart);
  const changes = {
    attempt: migrate(attempt),
    checkAttempt: migrate(checkAttempt),
    release: release && { ...release, digest: renamed(release.digest), sourceDigest: renamed(release.sourceDigest) },
    plan: attempt && plan?.request === requestOf(attempt) ? { ...plan, request: requestOf(migrate(attempt)) } : plan,
  };
  return {
    ...observed,
    chart: chart.status ? withRecord(chart, changes) : chart,
    jobs: jobs.map((job) => ({ ...job, attempt: migrate(job.attempt) })),
    pods: pods.map((pod) => ({ ...pod, attempt: migrate(pod.attempt) })),
  };
}

function newNames(inputs: Inputs, { run }: Attempt): Map<string | undefined, string | undefined> {
  const { chart, related } = inputs;
  const names = new Map<string | undefined, string | undefined>();
  // A `run` annotation is part of the source only while it asks for the latest chart.
  if (run && !(asksForLatest(chart) && runOf(chart, run) === run)) {
    const version = orInvalid(() => renderVersion(chart.spec, related));
    const source = sourceFields(version instanceof InvalidInput ? chart.spec : { ...chart.spec, version });
    names.set(digestFields({ ...source, run }), digestFields(source));
  }
  const digests = hasSecretValues(chart.spec, related) && orInvalid(() => bothDigestsOf(chart, related, run));
  if (!digests || digests instanceof InvalidInput) return names;

  const { salted, unsalted } = digests;
  names.set(unsalted.digest, salted.digest).set(unsalted.accessDigest, salted.accessDigest);
  const deployed = deployedDigestVouchedFor(inputs, unsalted.digest);
  if (deployed) names.set(deployed, salted.digest);
  return names;
}

/** The digest of the release in status, if Helm's record shows that it was made from the present inputs. */
function deployedDigestVouchedFor({ chart, related, live }: Inputs, unsalted?: string): string | undefined {
  const { attempt, release } = readRecord(chart);
  const record = live?.records?.find(({ status }) => status === 'deployed');
  if (!release?.digest || !record || record.digest !== unsalted) return undefined;
  const isSameRevision = record.revision === (release.revision ?? record.revision);
  // A rollback by hand copies an older revision's digest, which must not pass for that of a spec that was edited back.
  const specDigest = attempt?.trigger.specDigest;
  const isEdited = !!specDigest && specDigest !== specDigestOf(chart.spec, related);
  const isApplied = appliedBy(chart, attempt)?.startsWith(release.digest);
  return isSameRevision && !isEdited && isApplied ? release.digest : undefined;
}

/** An earlier controller's rollback has the digest of all the inputs, where it now has that of the spec. */
function withSpecDigest({ chart, related }: Inputs, attempt: Attempt): Attempt {
  if (attempt.action !== 'Rollback' || (attempt.digest && !attempt.sourceDigest)) return attempt;
  const digests = orInvalid(() => bothDigestsOf(chart, related, attempt.run).salted);
  const hasSameInputs = !(digests instanceof InvalidInput) && digests.digest === attempt.digest;
  if (attempt.generation !== chart.metadata.generation && !hasSameInputs) return attempt;
  return { ...attempt, digest: specDigestOf(chart.spec, related), sourceDigest: undefined, accessDigest: undefined };
}
