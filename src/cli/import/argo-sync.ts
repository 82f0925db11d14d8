/** Converts an Argo CD Application's sync settings to a HelmChart's fields. */
import type { Field } from '../input/field.js';
import type { Draft } from './draft.js';

const FIELD_MANAGER = 'argocd-controller';
/** Argo CD's defaults for polling a source and for retrying an automated sync. */
const [INTERVAL, RETRIES] = ['3m', 5];
/** Sync options that need no field: a HelmChart behaves that way already, or they only tune Argo CD. */
const IMPLIED =
  /^(\w+=false|ApplyOutOfSyncOnly=true|Prune=true|PruneLast=true|PrunePropagationPolicy=\w+|SkipDryRunOnMissingResource=true|FailOnSharedResource=true|Retry=true|Validate=true)$/;
const GUARDS = /^(Prune|Delete|Validate)=false$/;

export function portSync(draft: Draft, application: Field, helm: Field): void {
  const policy = application.get('spec.syncPolicy');
  const options = policy.get('syncOptions').items();
  const has = (wanted: string): boolean => options.filter((each) => each.peek() === wanted && each.skip()).length > 0;
  if (!has('CreateNamespace=true')) draft.set('createNamespace', false);

  portAutomation(draft, policy);
  draft.set(
    'driftIgnore',
    ignoredIn(application, has('RespectIgnoreDifferences=true')),
    application.get('spec.ignoreDifferences'),
  );
  // Argo CD applies a chart's CRDs along with its other objects.
  draft.set('crdPolicy', helm.get('skipCrds').flag() ? 'Skip' : 'Update', helm.get('skipCrds'));
  draft.set('skipSchemaValidation', helm.get('skipSchemaValidation').flag() || undefined);
  helm.get('skipTests').skip();

  // Argo CD stores no Helm release, so the first install has to adopt the objects.
  draft.set('takeOwnership', true);
  const [replaces, isServerSide] = [has('Replace=true'), has('ServerSideApply=true')];
  if (replaces) draft.set('forceReplace', true);
  else draft.set('overrideManagers', [FIELD_MANAGER]);
  if (isServerSide && !replaces) draft.set('serverSide', true);

  const finalizers = application.get('metadata.finalizers').items();
  const cascades = finalizers.some((each) => each.peek()?.startsWith('resources-finalizer.argocd.argoproj.io'));
  draft.set('deletionPolicy', has('Delete=false') || !cascades ? 'Orphan' : 'Uninstall');
  for (const option of options.flatMap((each) => each.unread())) {
    const text = option.text() ?? '';
    if (!IMPLIED.test(text) || GUARDS.test(text)) draft.lose(option, `a HelmChart has nothing like ${text}`);
  }
}

function portAutomation(draft: Draft, policy: Field): void {
  const automated = policy.get('automated');
  const isAutomated = automated.exists && automated.get('enabled').flag() !== false;
  const heals = automated.get('selfHeal').flag();
  const prunes = automated.get('prune').flag();
  automated.get('allowEmpty').skip();
  draft.set('approval', isAutomated ? undefined : 'Manual');
  draft.set('interval', INTERVAL);
  draft.set('driftPolicy', isAutomated && heals ? 'Correct' : 'Detect', automated.get('selfHeal'));
  if (isAutomated && !prunes)
    draft.lose(automated.get('prune'), 'Helm deletes the objects that the chart drops, which Argo CD left in place');

  const retries = policy.get('retry.limit').number() ?? (isAutomated ? RETRIES : 0);
  policy.get('retry.backoff').skip();
  if (retries === 0) draft.set('failurePolicy', 'abort');
  draft.set('backOffLimit', retries > 0 ? retries : undefined, policy.get('retry.limit'));
}

function ignoredIn(application: Field, keepOnUpgrade: boolean): object[] {
  return application
    .get('spec.ignoreDifferences')
    .items()
    .filter((rule) => rule.get('jsonPointers').exists)
    .map((rule) => {
      const [kind, name] = [rule.get('kind').text(), rule.get('name').text()];
      // Dropping `group` without a kind, or `namespace` without a name, widens the rule, so that is reported as a loss.
      if (kind && kind !== '*') rule.get('group').skip();
      if (rule.get('group').peek() === '*') rule.get('group').skip();
      if (name) rule.get('namespace').skip();
      const paths = rule.get('jsonPointers').take();
      return { kind: kind === '*' ? undefined : kind, name, paths, keepOnUpgrade: keepOnUpgrade || undefined };
    });
}
