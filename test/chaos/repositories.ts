/**
 * Usage: test/cluster/tools node_modules/.bin/tsx test/chaos/repositories.ts BEFORE AFTER [ENTRY...]
 *
 * BEFORE is a Flux repository, and AFTER is a copy on which `import --write` has run. Every kustomization that builds
 * in BEFORE must build in AFTER, and give the HelmCharts that importing its earlier output gives. The earlier builds
 * are kept in BEFORE.builds.json. A kustomization that needs the network is skipped. A file in a folder with no
 * kustomization is read as it is, unless one names it. The run fails if no HelmChart was found to be the same.
 *
 * Each ENTRY is a file or a kustomization with Flux Kustomizations. Those, and the ones that they apply, are built with
 * the Flux CLI and compared too. A variable in their paths is taken from the environment.
 */
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { createPatch } from 'rfc6902';
import { readDocuments, readYaml } from '../../src/api/syntax/yaml.js';
import {
  comparable,
  fluxBuild,
  idOf,
  imported,
  isChart,
  isFluxKustomization,
  isRelease,
  isSameChart,
  isSource,
  kustomize,
} from '../support/migrated.js';
import type { Built } from '../support/migrated.js';

const [before, after] = process.argv.slice(2, 4).map((path) => resolve(path));
const entries = process.argv.slice(4);
if (!before || !after) throw new Error('Name the repository before and after the migration.');

function isLocal(folder: string): boolean {
  const file = ['yaml', 'yml'].map((ending) => join(folder, `kustomization.${ending}`)).find(existsSync);
  if (!file) return true;
  const { resources, bases, components } = (readYaml(readFileSync(file, 'utf8')) ?? {}) as Record<string, string[]>;
  const paths = [resources, bases, components]
    .flatMap((list) => list ?? [])
    .map((entry) => join(folder, String(entry)));
  return paths.every((path) => existsSync(path) && isLocal(path));
}

function buildAll(top: string): Record<string, Built[]> {
  const files = readdirSync(top, { recursive: true, encoding: 'utf8' });
  const folders = files.filter((file) => /(^|\/)kustomization\.ya?ml$/.test(file)).map(dirname);
  const builds = folders.flatMap((folder): [string, Built[]][] => {
    try {
      if (!isLocal(join(top, folder))) return [];
      return [[folder, kustomize(join(top, folder)).filter((each) => isRelease(each) || isSource(each))]];
    } catch {
      return [];
    }
  });
  return Object.fromEntries(builds);
}

function objectsIn(file: string): Built[] {
  try {
    return (readDocuments(readFileSync(file, 'utf8')) as Built[]).filter(
      (each) => typeof each?.apiVersion === 'string' && each.metadata && each.spec,
    );
  } catch {
    return [];
  }
}

/** Reads the files that only Flux would list, by generating a kustomization for their folder. */
function readLoose(top: string): [string, Built[]][] {
  const files = readdirSync(top, { recursive: true, encoding: 'utf8' }).filter((file) => /\.ya?ml$/.test(file));
  const kustomizations = files.filter((file) => /(^|\/)kustomization\.ya?ml$/.test(file));
  const folders = new Set(kustomizations.map(dirname));
  const named = new Set(
    kustomizations.flatMap((file) =>
      (readFileSync(join(top, file), 'utf8').match(/[\w./-]+\.ya?ml/g) ?? []).map((path) => join(dirname(file), path)),
    ),
  );
  return files
    .filter((file) => !folders.has(dirname(file)) && !named.has(file))
    .map((file) => [file, objectsIn(join(top, file))]);
}

/** Follows Flux Kustomizations from the entries. Each build is named by the Kustomizations that lead to it. */
function buildWithFlux(top: string): Record<string, Built[]> {
  const builds: Record<string, Built[]> = {};
  const follow = (objects: Built[], name: string, above: string[]) => {
    for (const kustomization of objects.filter(isFluxKustomization)) {
      const path = String(kustomization.spec.path).replace(/\$\{(\w+)\}/g, (_, key) => process.env[key] ?? key);
      const [folder, own] = [join(top, path), `${name} > ${idOf(kustomization)}`];
      if (above.includes(folder) || !existsSync(folder) || !isLocal(folder)) continue;
      try {
        const built = fluxBuild(kustomization, folder);
        builds[own] = built.filter((each) => isRelease(each) || isSource(each) || isChart(each));
        follow(built, own, [...above, folder]);
      } catch (error) {
        console.log(`Flux cannot build ${own} in ${top}: ${(error as Error).message}`);
      }
    }
  };
  for (const entry of entries) {
    const path = join(top, entry);
    const objects = /\.ya?ml$/.test(path) ? readDocuments(readFileSync(path, 'utf8')) : kustomize(path);
    follow(objects.filter(Boolean) as Built[], entry, []);
  }
  return builds;
}

const cache = `${before}.builds.json`;
if (!existsSync(cache)) writeFileSync(cache, JSON.stringify(buildAll(before)));
const folders = JSON.parse(readFileSync(cache, 'utf8')) as Record<string, Built[]>;
const loose = readLoose(before);
const files = Object.fromEntries(loose.filter(([, objects]) => objects.some(isRelease)));
const earlier = { ...folders, ...buildWithFlux(before) };
const byFlux = buildWithFlux(after);
const sources = Object.values(earlier).flat().filter(isSource);
const looseSources = loose.flatMap(([, objects]) => objects).filter(isSource);
const counts = { builds: 0, files: 0, broken: 0, same: 0, different: 0, leftWithFlux: 0, notImportable: 0 };

for (const [folder, old] of Object.entries({ ...earlier, ...files })) {
  counts[folder in files ? 'files' : 'builds']++;
  let built: Built[];
  try {
    built = byFlux[folder] ?? (folder in files ? objectsIn : kustomize)(join(after, folder));
  } catch (error) {
    counts.broken++;
    console.log(`${folder} no longer builds: ${(error as Error).message}`);
    continue;
  }
  for (const release of old.filter(isRelease)) {
    const [chart, kept] = [isChart, isRelease].map((is) =>
      built.find((each) => is(each) && idOf(each) === idOf(release)),
    );
    const wanted = imported(release, old, sources) ?? imported(release, old, looseSources);
    let problem: unknown;
    if (!chart) problem = kept && createPatch(release, kept).length === 0 ? undefined : 'it is gone or changed';
    else if (kept && kept.spec.suspend !== true) problem = 'both controllers would act on it';
    else if (wanted && !isSameChart(chart, wanted)) problem = createPatch(comparable(chart), comparable(wanted));
    if (problem) console.log(`${folder}: ${idOf(release)}: ${JSON.stringify(problem)}`);
    counts[problem ? 'different' : !chart ? 'leftWithFlux' : wanted ? 'same' : 'notImportable']++;
  }
}
console.log(JSON.stringify(counts));
if (counts.same === 0) console.log('No HelmChart was found to be the same, so this shows nothing.');
process.exitCode = counts.broken + counts.different > 0 || counts.same === 0 ? 1 : 0;
