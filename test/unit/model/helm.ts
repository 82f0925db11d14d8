/** What a Job's container does to a release: the runner and Helm, reduced to their effects. */
import { keyOf, owns } from '../../../src/api/chart.js';
import { REQUEST_VARIABLE, type RunnerReport, type RunnerRequest } from '../../../src/api/runner.js';
import { all, inputsOf, note, type HelmRun, type Pod, type World } from './world.js';

export const ENDINGS = ['Succeeds', 'WorkloadNotReady', 'SourceUnavailable', 'ImmutableField', 'Killed'] as const;
export type Ending = (typeof ENDINGS)[number];

export function startHelm(world: World, pod: Pod, valuesContent: string | undefined): void {
  const env = (name: string) => pod.spec?.containers[0]?.env?.find((entry) => entry.name === name)?.value;
  const request = JSON.parse(env(REQUEST_VARIABLE) ?? '') as RunnerRequest;
  const run = { pod, request, inputs: inputsOf({ version: env('VERSION'), valuesContent }) };
  note(world, `Helm starts in ${pod.metadata.name}: ${request.action} ${request.release.name} ${run.inputs}`);
  world.helms.push(run);
  world.happenings.push({ kind: 'HelmStarted', run });
}

/** Returns how the container terminated. */
export function endHelm(world: World, run: HelmRun, ending: Ending): { exitCode: number; message?: string } {
  note(world, `Helm ends in ${run.pod.metadata.name}: ${ending}`);
  world.helms = world.helms.filter((other) => other !== run);
  const report = (run.request.action === 'Apply' ? apply : uninstall)(world, run, ending);
  if (ending === 'Killed') return { exitCode: 137 };
  return { exitCode: report.error ? 1 : 0, message: JSON.stringify(report) };
}

function apply(world: World, { request, inputs }: HelmRun, ending: Ending): RunnerReport {
  const key = keyOf(request.release);
  const held = world.releases.get(key);
  const owner = all(world, 'charts').find((chart) => owns(chart, request.release));
  if (held && held.owner !== request.chart && owner && keyOf(owner.metadata) !== request.chart) {
    return { runner: 1, owned: false, error: { reason: 'ReleaseConflict', message: 'it has an owner' } };
  }
  const revision = (held?.revision ?? 0) + 1;
  if (ending === 'Succeeds') {
    world.releases.set(key, { owner: request.chart, inputs, wasDeployed: true, revision });
    return { runner: 1, owned: true, deployed: { revision, chartVersion: inputs.split(' ')[0] ?? '' } };
  }
  if (ending !== 'SourceUnavailable') {
    // A failed attempt to adopt a release does not change whose it is.
    const wasDeployed = held?.wasDeployed ?? false;
    world.releases.set(key, { owner: held?.wasDeployed ? held.owner : request.chart, wasDeployed, revision });
  }
  const error = { reason: ending === 'Killed' ? undefined : ending, message: 'it failed' };
  return { runner: 1, owned: world.releases.get(key)?.owner === request.chart, error };
}

function uninstall(world: World, { request }: HelmRun, ending: Ending): RunnerReport {
  const key = keyOf(request.release);
  const held = world.releases.get(key);
  if (held?.owner !== request.chart) return { runner: 1, owned: false };
  if (ending !== 'Succeeds') {
    world.releases.set(key, { ...held, inputs: undefined });
    return { runner: 1, owned: false, error: { reason: 'HookFailed', message: 'it failed' } };
  }
  world.releases.delete(key);
  world.reached.add('a release is uninstalled');
  return { runner: 1, owned: false };
}
