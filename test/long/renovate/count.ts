/**
 * Usage: test/cluster/tools npx tsx test/long/renovate/count.ts BEFORE AFTER
 * Counts the chart versions that Renovate finds before and after a migration from Flux, and names those that are lost.
 */
import { cpSync, lstatSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { installRenovate, PRESET, renovate, type Dependency, type PackageFiles } from './renovate.js';

interface Version {
  manager: string;
  file: string;
  /** The last part of the name, on which both managers agree, and the version. */
  label: string;
}

const CONFIG = {
  ...PRESET,
  enabledManagers: ['flux', 'custom.jsonata'],
  flux: { managerFilePatterns: ['/\\.ya?ml$/'] },
};

/** The flux manager also finds Flux itself and the images in values. */
function isChart({ datasource, depName = '' }: Dependency, text: string): boolean {
  if (datasource !== 'docker') return datasource !== 'github-releases';
  return text.includes(`oci://${depName}`) || (!depName.includes('/') && /^ +sourceRef:/m.test(text));
}

/** Only the YAML is copied, because Renovate would fetch the presets that the repository's own configuration names. */
async function extract(folder: string): Promise<PackageFiles> {
  const copy = mkdtempSync(join(tmpdir(), 'renovate-input-'));
  const filter = (path: string): boolean =>
    lstatSync(path).isDirectory() ? basename(path) !== '.git' : /\.ya?ml$/.test(path);
  try {
    cpSync(folder, copy, { recursive: true, filter });
    return await renovate(copy, 'extract', CONFIG);
  } finally {
    rmSync(copy, { recursive: true, force: true });
  }
}

async function versionsIn(folder: string): Promise<Version[]> {
  return Object.entries(await extract(folder)).flatMap(([manager, files]) =>
    files.flatMap(({ packageFile: file, deps }) => {
      const text = readFileSync(join(folder, file), 'utf8');
      return deps.flatMap((each) => {
        const version = each.currentValue ?? each.currentDigest;
        if (!version || each.skipReason || (manager === 'flux' && !isChart(each, text))) return [];
        return { manager, file, label: `${basename(each.packageName ?? each.depName ?? '', '.git')} ${version}` };
      });
    }),
  );
}

const folders = process.argv.slice(2);
if (folders.length !== 2) throw new Error('Give the folder before the migration and the folder after it.');
await installRenovate();
const [before, after] = [await versionsIn(folders[0]), await versionsIn(folders[1])];
const byPreset = after.filter(({ manager }) => manager !== 'flux').length;
console.log(`Before: ${before.length}. After: ${after.length}, of which the preset finds ${byPreset}.`);
const left = after.map(({ label }) => label);
for (const { file, label } of before) {
  if (left.includes(label)) left.splice(left.indexOf(label), 1);
  else console.log(`Not found afterwards: ${label} (${file})`);
}
