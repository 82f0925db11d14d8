// Usage: node write-updates.js RENOVATE_DIST < PACKAGE_FILES
// Has Renovate write the first update of each dependency to the files in the current folder.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

const load = (path) => import(join(process.argv[2], path));
const { GlobalConfig } = await load('config/global.js');
const { doAutoReplace } = await load('workers/repository/update/branch/auto-replace.js');

GlobalConfig.set({ localDir: process.cwd() });
for (const [manager, files] of Object.entries(JSON.parse(readFileSync(0, 'utf8')))) {
  for (const { deps, ...file } of files) {
    // The last comes first, so that Renovate has to pass over an equal version further up.
    for (const [depIndex, { updates: [update] = [], ...dependency }] of [...deps.entries()].reverse()) {
      const upgrade = { ...file, ...dependency, ...update, manager, depIndex, autoReplaceGlobalMatch: true };
      if (update) await doAutoReplace(upgrade, readFileSync(file.packageFile, 'utf8'), false);
    }
  }
}
