import { LABEL } from '../../src/api/names.js';
import type { RunnerRequest } from '../../src/api/runner.js';
import type { Revision } from './history.js';
import { isOurs, type Run } from './run.js';

export async function apply(run: Run): Promise<void> {
  const { args, request, helm, history, report } = run;
  const [latest] = await history.list();
  // From here on the release may change, so it is unknown whose it is until we have looked again.
  report.owned = undefined;
  try {
    if (latest && isCurrent(latest, request)) {
      console.log(`Revision ${latest.number} was made from these inputs: nothing to upgrade.`);
      if (!isOurs(latest, request)) await history.label(latest, request.labels);
    } else {
      await helm.run(args);
    }
  } catch (error) {
    await describeRelease(run).catch((cause: unknown) => console.error(`Cannot read the release: ${String(cause)}`));
    throw error;
  }
  await describeRelease(run);
}

/** This is why a HelmChart that has lost its status costs no revision. */
function isCurrent({ status, labels }: Revision, request: RunnerRequest): boolean {
  const matches = (name: string): boolean => !(name in request.labels) || labels[name] === request.labels[name];
  return status === 'deployed' && matches(LABEL.digest) && matches(LABEL.run);
}

async function describeRelease({ request, history, report }: Run): Promise<void> {
  const revisions = await history.list();
  report.owned = !!revisions[0] && isOurs(revisions[0], request);
  const deployed = revisions.find(({ status }) => status === 'deployed');
  if (!report.owned || !deployed) return;
  const { version, appVersion } = (await history.read(deployed)).chart.metadata;
  report.deployed = { revision: deployed.number, chartVersion: version, appVersion };
}
