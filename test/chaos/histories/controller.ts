/** The controller that the histories run under. */
import { LocalController } from '../../runner/support/local-controller.js';
import { ControllerChild } from '../../support/controller-child.js';

/** The programs to test. */
export interface Subject {
  /** A bundle, whose Jobs get real pods. Without one, the working tree's controller and runner run in this process. */
  controller?: string;
  jobImage: string;
  helm3Image: string;
  knowsPurge: boolean;
}

export interface RunningController {
  /** Why it cannot go on, if it cannot. */
  crash(): string | undefined;
  /** What a Job has printed, if it ran in this process. */
  jobLog(jobName: string): string | undefined;
  stop(): Promise<void>;
}

export async function startController(
  { controller: bundle, jobImage }: Subject,
  namespace: string,
  chartSelector: string,
): Promise<RunningController> {
  // The number of histories limits the load, and a check that follows work by hand need not wait a minute.
  const settings = { chartSelector, jobImage, maxConcurrentJobs: '1000', minInterval: '1s' };
  if (!bundle) {
    const local = new LocalController([namespace], settings);
    await local.start();
    return {
      crash: () => local.node.errors[0]?.stack,
      jobLog: (jobName) => local.node.runOf(namespace, jobName)?.log,
      stop: () => local.stop(),
    };
  }
  const variables = Object.entries({ ...settings, watchNamespace: namespace }).map(([name, value]) => [
    name.replace(/[A-Z]/g, '_$&').toUpperCase(),
    value,
  ]);
  const child = new ControllerChild(bundle, [], Object.fromEntries(variables));
  await child.leads();
  return {
    crash: () => (child.hasExited ? child.output.slice(-2000) : undefined),
    jobLog: () => undefined,
    stop: async () => child.signal('SIGKILL'),
  };
}
