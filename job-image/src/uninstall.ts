import { isOurs, warn, type Run } from './run.js';

export async function uninstall(run: Run): Promise<void> {
  const { args, request, helm, history } = run;
  const release = `${request.release.namespace}/${request.release.name}`;
  const [latest] = await history.list();
  if (!latest) console.log(`There is no release ${release}: nothing to uninstall.`);
  else if (isOurs(latest, request)) await helm.run(args);
  else warn(run, 'ReleaseLeft', `Release ${release} is left in place: this HelmChart did not make it.`);
}
