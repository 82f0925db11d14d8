/** Upgrades of a chart with a claim and large CRDs, whose objects the runner must look at before Helm acts. */
import { run } from '../../support/command.js';
import type { Spec } from '../../support/helm-chart.js';
import { BARE_MODEL, Baseline, MODEL } from '../baseline.js';
import { mebibytes, progress, range, ratio, seconds, type Unit } from '../figures.js';
import { OBJECTS, serveLargeChart } from '../large-chart.js';
import { jobProcessesDuring } from '../processes.js';
import { NAMESPACE, type Stage } from '../stage.js';

const SAMPLES = 7;
const COPIES = 10;

export const title = `A chart of ${OBJECTS} objects with a PVC and large CRDs`;

const megabytes: Unit = (bytes) => `${(bytes / 1e6).toFixed(2)} MB`;

export async function measure(stage: Stage) {
  const spec = await serveLargeChart();
  const baseline = await Baseline.prepare(stage, spec);
  const runs = { ours: [] as string[], bare: [] as string[] };
  for (const index of range(SAMPLES)) {
    progress(`sample ${index + 1} of ${SAMPLES}`);
    runs.ours.push(await stage.complete(MODEL, spec));
    runs.bare.push(await baseline.deploy(BARE_MODEL));
  }
  const toDeployed = (side: keyof typeof runs) => stage.median(runs[side], 'asked', 'deployed');

  const none = await memoryOfUpgrade(stage, 'tiny');
  const small = await memoryOfUpgrade(stage, 'once', spec);
  const large = await memoryOfUpgrade(stage, 'tenfold', { ...spec, set: { copies: COPIES } });
  const sizes = `manifests of ${megabytes(large.manifest)} / ${megabytes(small.manifest)}`;
  const growth = Number((large.manifest / small.manifest).toFixed(1));

  return [
    ratio(
      `Upgrade: release deployed / the same in a bare Job, median of ${SAMPLES}`,
      [toDeployed('ours'), toDeployed('bare')],
      seconds,
      1.3,
    ),
    // Less what the runner takes for a single ConfigMap, which would hide any growth.
    ratio(
      `What ${sizes} add to the runner's peak memory, which is to grow no faster than they do`,
      [large.runner - none.runner, small.runner - none.runner],
      mebibytes,
      growth,
    ),
    ratio(`The runner's whole peak memory with ${sizes}`, [large.runner, small.runner], mebibytes),
    ratio(`Helm's whole peak memory with ${sizes}`, [large.helm, small.helm], mebibytes),
  ];
}

async function memoryOfUpgrade(stage: Stage, name: string, spec?: Spec) {
  progress(`memory of ${name}`);
  await stage.complete(name, spec);
  const { runner, helms } = await jobProcessesDuring(() => stage.complete(name, spec));
  return {
    runner: runner.peakMemory,
    helm: Math.max(...helms.map(({ peakMemory }) => peakMemory)),
    manifest: Buffer.byteLength(await run('helm', ['get', 'manifest', name, `--namespace=${NAMESPACE}`])),
  };
}
