/** Sets up a run: in a Job's pod, or in the plugin. */
import { FOLDER, mountedAt } from '../../src/api/runner.js';
import { Source } from './chart/source.js';
import { parseArguments } from './helm/arguments.js';
import { withoutNeedlessCreate } from './helm/flags.js';
import { decrypt } from './io/decrypt.js';
import { Cluster } from './objects/live.js';
import { postRendererOf } from './patches/post-render.js';
import type { Run } from './run.js';

export async function open(argv: string[], given: Omit<Run, 'args' | 'source' | 'cluster'>): Promise<Run> {
  const { api, helm, log, programs, request } = given;
  await log.hideSecretsIn(mountedAt(request, FOLDER.secrets));
  await decrypt(programs, request);
  await log.hideSecretsIn(mountedAt(request, FOLDER.decrypted));

  const args = parseArguments(await withoutNeedlessCreate(api, request, argv), request);
  const run = {
    ...given,
    args,
    source: new Source(given, args.chart),
    cluster: new Cluster(api, request.release.namespace),
  };
  helm.postRenderer = postRendererOf(run);
  return run;
}
