/** `import --write` on Flux repositories of growing size. */
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { inCheckout } from '../../support/environment.js';
import {
  fluxKustomization,
  fluxRepository,
  release,
  releasePatch,
  source,
  type Files,
} from '../../support/flux-repository.js';
import { count, figure, mebibytes, MIB, millis, range, ratio, seconds } from '../figures.js';

const SIZES = [300, 1000, 3000];
/** Has the plugin print the peak of its own memory, in KiB, and its processor time, in microseconds. */
const REPORT = `process.on('exit', () => console.log(JSON.stringify(process.resourceUsage())))`;

export const title = 'import --write';
export const needsCluster = false;

/** Each release has a folder, a source and a patch in one overlay, and Flux patches them all. */
function filesOf(size: number): Files {
  const names = range(size).map((index) => `app-${index}`);
  const values = Object.fromEntries(range(20).map((at) => [`group${at}`, { size: at, name: 'x' }]));
  const defaults = stringify(releasePatch('all', { upgrade: { remediation: { retries: 3 } } }));
  const own = names.flatMap((name): [string, object[]][] => [
    [`base/${name}/kustomization.yaml`, [{ resources: ['source.yaml', 'release.yaml'] }]],
    [
      `base/${name}/source.yaml`,
      [source('OCIRepository', name, { url: `oci://registry.example.test/${name}`, ref: { tag: '1.0.0' } })],
    ],
    [`base/${name}/release.yaml`, [release(name, { chartRef: { kind: 'OCIRepository', name }, values })]],
    [`prod/${name}.yaml`, [releasePatch(name, { timeout: '10m', values: { replicas: 3 } })]],
  ]);
  return {
    ...Object.fromEntries(own),
    'prod/kustomization.yaml': [
      { resources: names.map((name) => `../base/${name}`), patches: names.map((name) => ({ path: `${name}.yaml` })) },
    ],
    'flux.yaml': [
      fluxKustomization('prod', { path: './prod', patches: [{ target: { kind: 'HelmRelease' }, patch: defaults }] }),
    ],
  };
}

export function measure() {
  const root = mkdtempSync(join(tmpdir(), 'bench-'));
  const runs = SIZES.map((size) => {
    const { top } = fluxRepository(root, filesOf(size));
    const plugin = ['--import', `data:text/javascript,${REPORT}`, inCheckout('dist/kubectl-helmchart.js')];
    const stdout = execFileSync('node', [...plugin, 'import', '-f', top, '--write'], { encoding: 'utf8' });
    if (!stdout.includes(`migrated ${size} releases`)) throw new Error(`import printed: ${stdout}`);
    const usage = JSON.parse(stdout.trimEnd().split('\n').at(-1) ?? '') as NodeJS.ResourceUsage;
    return { size, time: (usage.userCPUTime + usage.systemCPUTime) / 1000, memory: usage.maxRSS * 1024 };
  });
  rmSync(root, { recursive: true });
  const [, middle, large] = runs;
  return [
    ...runs.flatMap(({ size, time, memory }) => [
      figure(`Processor time for ${count(size)} releases`, time, seconds),
      figure(`Peak memory for ${count(size)} releases`, memory, mebibytes, 256 * MIB),
    ]),
    ratio(
      `Time for each release, of ${count(large.size)} and of ${count(middle.size)}`,
      [large.time / large.size, middle.time / middle.size],
      millis,
      1.25,
    ),
  ];
}
