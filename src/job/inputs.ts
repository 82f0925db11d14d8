/** What shapes a release. A Job runs when this changes, and for no other change to the HelmChart. */
import type { HelmChart } from '../api/chart.js';
import { ANNOTATION } from '../api/names.js';
import type { Spec } from '../api/spec/spec.js';
import type { Attempt } from '../api/status.js';
import { digest, digestBytes, digestFields } from './digest.js';
import { patchesOf } from './patches.js';
import { accessReferences, find, secret, type Related } from './related.js';
import { writtenGit } from './source/git.js';
import { archiveOf, writtenSource } from './source/source.js';
import { renderVersion } from './values/templates.js';
import { valuesOf } from './values/values.js';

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

/** The other objects that shape the release, each with a digest after a space. A UID keeps a Secret's from being guessed. */
export function referenceDigests(spec: Spec, related: Related): string[] {
  const { config, variables } = related;
  const followed = [spec, config].flatMap((each) => each?.valuesSecrets?.filter((from) => !from.ignoreUpdates) ?? []);
  const objects = [...(spec.valuesFrom ?? []), ...followed.map(secret)];
  const named: [string, unknown][] = [
    ...objects.map((each): [string, unknown] => [`${each.kind} ${each.name}`, find(related, each)]),
    ['the HelmChartConfig', config],
    ["the cluster's variables", variables],
  ];
  return [...new Set(named.map(([name, content]) => `${name} ${digest(content ?? {}).slice(0, 8)}`))];
}

export function digestsOf(chart: HelmChart, related: Related, lastRun: string | undefined): Digests {
  const { spec } = chart;
  const run = runOf(chart, lastRun);
  const source = sourceFields({ ...spec, version: renderVersion(spec, related) });
  const { valuesFiles, valuesContent, set, setString, overrideManagers } = spec;

  const files = valuesOf(spec, related).filter(({ field }) => field !== 'spec.valuesContent');
  const contents = (ignoreUpdates: boolean): string[] =>
    files
      .filter((file) => !!file.ignoreUpdates === ignoreUpdates)
      .map(({ content, isBase, targetPath }) => [
        digestBytes(content),
        isBase && 'base',
        targetPath && `=${targetPath}`,
      ])
      .map((parts) => parts.filter(Boolean).join(' '));
  const unwatched = [spec, related.config].flatMap(
    (each) => each?.valuesSecrets?.filter((from) => from.ignoreUpdates) ?? [],
  );
  // With its UID, so that nobody who cannot read a Secret can test guesses of its password against status.
  const access = accessReferences(spec).map((reference) => find(related, reference) ?? {});

  return {
    digest: digestFields({
      ...source,
      valuesFiles,
      valuesContent,
      values: contents(false),
      unwatched,
      set,
      setString,
      overrideManagers,
      patches: patchesOf(spec),
    }),
    sourceDigest: digestFields({ ...source, run }),
    accessDigest:
      access.length > 0 || unwatched.length > 0 || related.config
        ? digest([access, contents(true), related.config])
        : undefined,
    run,
  };
}
