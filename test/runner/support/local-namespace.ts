import { Namespace } from '../../support/namespace.js';
import { createRunnerAccount } from '../../support/runner-account.js';
import { eventually } from '../../support/wait.js';
import type { LocalController } from './local-controller.js';

/** A namespace whose Jobs run in this process, so that their logs are here too. It needs no jest. */
export class LocalNamespace extends Namespace {
  /** The controller that watches it, if any does. */
  controller?: LocalController;

  /** Creates the namespace, with the account that the controller's chart would give its Jobs. */
  async create() {
    await this.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: this.name } });
    if (this.controller) await createRunnerAccount(this);
  }

  override async jobLog(jobName: string) {
    return this.controller?.node.runOf(this.name, jobName)?.log ?? super.jobLog(jobName);
  }

  override async podLogs(selector: string) {
    const pods = await this.list('pods', `--selector=${selector}`);
    const logs = pods.map(({ metadata }) => this.jobLog(metadata.labels['job-name']));
    return (await Promise.all(logs)).join('');
  }

  /** Waits for a Job's runner to start, does to it what SIGTERM does, and resolves once its pod shows the exit. */
  async abortJob(jobName: string) {
    const run = await eventually(
      async () =>
        this.controller.node.runOf(this.name, jobName) ?? Promise.reject(new Error(`${jobName} has not started`)),
    );
    run.abort();
    await run.ended;
  }
}
