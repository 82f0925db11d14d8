/** What shapes a release. A Job runs when this changes, and for no other change to the HelmChart. */
import { asksForLatest, type HelmChart } from '../api/chart.js';
import { ANNOTATION } from '../api/names.js';
import type { ConfigSpec, Spec } from '../api/spec/spec.js';
import type { Attempt } from '../api/status/memory.js';
import { digest, digestBytes, digestFields } from './digest.js';
import { accessReferences, find, type Related } from './related.js';
import { writtenGit } from './source/git.js';
import { archiveOf, writtenSource } from './source/source.js';
import { patchesOf } from './validation/patches.js';
import { renderVersion } from './values/templates.js';
import { valuesOf, type ValuesFile } from './values/values.js';

type Digests = Pick<Attempt, 'digest' | 'sourceDigest' | 'accessDigest' | 'run'>;

/** `lastRun` stands in for an annotation that was removed, since removing it asks for nothing. */
export function runOf({ metadata }: HelmChart, lastRun: string | undefined): string | undefined {
  const annotation = metadata.annotations?.[ANNOTATION.run];
  return annotation ? digest(annotation) : lastRun;
}

/** The fields that say which chart. */
export function sourceFields(spec: Spec): Record<string, string | undefined> {
  const chartContent = archiveOf(spec);
  if (chartContent) return { chartContent: digestBytes(chartContent) };
  return { ...writtenSource(spec), s3: spec.s3?.endpoint, ...(spec.git && writtenGit(spec.git, spec.chart)) };
}

/** Of what people have written that shapes the release, without the content of any object that it refers to. */
export function specDigestOf(spec: Spec, { config = {} }: Related): string {
  const { valuesFiles, valuesTemplate, valuesFrom, set, setString, overrideManagers } = spec;
  const valuesIn = ({ valuesContent, values, valuesSecrets }: ConfigSpec): string =>
    digestFields({ valuesContent, values, valuesSecrets });
  const shaping = { valuesFiles, valuesTemplate, valuesFrom, set, setString, overrideManagers };
  return digestFields({ ...sourceFields(spec), ...shaping, values: [spec, config].map(valuesIn), ...patchesOf(spec) });
}

/** As status and Jobs have them. Where a Secret has a part in one, so has its UID, and no guess can be tested. */
export function digestsOf(chart: HelmChart, related: Related, lastRun: string | undefined): Digests {
  return bothDigestsOf(chart, related, lastRun).salted;
}

/** An `unsalted` digest outlasts a restore, which gives every Secret a new UID. Only Helm's record may have it. */
export function bothDigestsOf(
  chart: HelmChart,
  related: Related,
  lastRun: string | undefined,
): Record<'salted' | 'unsalted', Digests> {
  const { spec } = chart;
  const run = runOf(chart, lastRun);
  const source = sourceFields({ ...spec, version: renderVersion(spec, related) });
  const { valuesFiles, valuesContent, set, setString, overrideManagers } = spec;

  const files = valuesOf(spec, related).filter(({ field }) => String(field) !== 'spec.valuesContent');
  const [followed, ignored] = [files.filter((each) => !each.ignoreUpdates), files.filter((each) => each.ignoreUpdates)];
  const unwatched = [spec, related.config].flatMap(
    (each) => each?.valuesSecrets?.filter((from) => from.ignoreUpdates) ?? [],
  );
  // These have their UIDs in them.
  const access = accessReferences(spec).map((reference) => find(related, reference) ?? {});
  const hasAccess = access.length > 0 || unwatched.length > 0 || !!related.config;

  const values = { valuesFiles, valuesContent, values: followed.map(digestOfFile), unwatched, set, setString };
  const unsalted = {
    digest: digestFields({ ...source, ...values, overrideManagers, patches: patchesOf(spec) }),
    sourceDigest: digestFields({ ...source, run: asksForLatest(chart) ? run : undefined }),
    accessDigest: hasAccess ? digest([access, ignored.map(digestOfFile), related.config]) : undefined,
    run,
  };
  const salted = {
    ...unsalted,
    digest: withSalt(unsalted.digest, followed),
    accessDigest: unsalted.accessDigest && withSalt(unsalted.accessDigest, ignored),
  };
  return { salted, unsalted };
}

function digestOfFile({ content, isBase, targetPath }: ValuesFile): string {
  return [digestBytes(content), isBase && 'base', targetPath && `=${targetPath}`].filter(Boolean).join(' ');
}

function withSalt(unsalted: string, files: ValuesFile[]): string {
  const uids = files.flatMap(({ secretUid }) => secretUid ?? []);
  return uids.length > 0 ? digest([unsalted, uids]) : unsalted;
}
