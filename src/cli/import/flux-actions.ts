/** Merges Flux's settings for each Helm action into one set. The upgrade's win, because the release already exists. */
import { parseDuration } from '../../api/syntax/duration.js';
import type { Field } from '../input/field.js';
import type { Draft } from './draft.js';

const FIELD_MANAGER = 'helm-controller';
const ACTIONS = ['install', 'upgrade', 'rollback', 'uninstall'];

/** Settings that need no field, because a HelmChart behaves that way already. */
const IMPLIED = {
  'install.disableOpenAPIValidation': 'false',
  'upgrade.disableOpenAPIValidation': 'false',
  'upgrade.preserveValues': 'false',
  'upgrade.chartNameChangeStrategy': 'InPlaceUpdate',
  'rollback.recreate': 'false',
  'rollback.cleanupOnFail': 'false',
  'uninstall.keepHistory': 'false',
  'uninstall.deletionPropagation': 'background',
  'install.remediation.remediateLastFailure': 'false',
  'install.remediation.ignoreTestFailures': 'false',
  'upgrade.remediation.ignoreTestFailures': 'false',
  postRenderStrategy: 'combined',
};

export function portActions(draft: Draft, spec: Field): void {
  portTimeout(draft, spec);
  const waits = !common(draft, spec, 'disableWait');
  const waitsForJobs = !common(draft, spec, 'disableWaitForJobs');
  draft.set('wait', waits && undefined, spec.get('upgrade.disableWait'));
  draft.set('waitForJobs', !waits || waitsForJobs ? undefined : false, spec.get('upgrade.disableWaitForJobs'));
  draft.copy('healthCheckExprs', spec.get('healthCheckExprs'));
  draft.set('waitStrategy', spec.get('waitStrategy.name').text() === 'legacy' ? 'legacy' : undefined);
  draft.set('disableHooks', common(draft, spec, 'disableHooks') || undefined, spec.get('upgrade.disableHooks'));
  draft.set('skipSchemaValidation', common(draft, spec, 'disableSchemaValidation') || undefined);
  portCrds(draft, spec);
  portTest(draft, spec.get('test'));
  portRemediation(draft, spec.get('install'), spec.get('upgrade'));
  draft.set('cleanupOnFail', spec.get('upgrade.cleanupOnFail').flag() || undefined, spec.get('upgrade.cleanupOnFail'));
  draft.set('maxHistory', spec.get('maxHistory').take() ?? 5, spec.get('maxHistory'));
  draft.set('takeOwnership', !common(draft, spec, 'disableTakeOwnership') || undefined);
  portApplyMethod(draft, spec);

  for (const [path, value] of Object.entries(IMPLIED)) if (spec.get(path).peek() === value) spec.get(path).skip();
  for (const path of ['install.replace', 'persistentClient']) spec.get(path).skip();
}

function common(draft: Draft, spec: Field, name: string): boolean {
  const value = spec.get(`upgrade.${name}`).flag() ?? false;
  for (const field of ACTIONS.map((action) => spec.get(`${action}.${name}`))) {
    if ((field.flag() ?? value) !== value)
      draft.lose(field, "a HelmChart has one setting for all, and has the upgrade's");
  }
  if (value && !spec.get(`install.${name}`).exists) draft.warn(`upgrade.${name} now also holds for an install.`);
  return value;
}

function portTimeout(draft: Draft, spec: Field): void {
  const given = [spec, ...[...ACTIONS, 'test'].map((action) => spec.get(action))].map((each) => each.get('timeout'));
  const secondsOf = (field: Field): number => parseDuration(field.text() ?? '5m') ?? Infinity;
  const [longest = spec, ...others] = given
    .filter((field, index) => index === 0 || field.exists)
    .sort((a, b) => secondsOf(b) - secondsOf(a));
  draft.copy('timeout', longest);
  if (others.some((other) => other.exists && secondsOf(other) !== secondsOf(longest)))
    draft.warn('A HelmChart has one timeout for all actions, and has the longest.', longest);
}

function portCrds(draft: Draft, spec: Field): void {
  const [atInstall, atUpgrade] = [spec.get('install.crds'), spec.get('upgrade.crds')];
  const skips = spec.get('install.skipCRDs').flag();
  const [install, upgrade] = [atInstall.text() ?? (skips ? 'Skip' : 'Create'), atUpgrade.text() ?? 'Skip'];
  const policy = upgrade === 'CreateReplace' ? 'Update' : install === 'Skip' ? 'Skip' : 'Create';
  draft.set('crdPolicy', policy === 'Create' ? undefined : policy, atUpgrade.exists ? atUpgrade : atInstall);
  if (policy === 'Update' ? install === 'Skip' : !['Create', 'Skip'].includes(install))
    draft.lose(atInstall, `crdPolicy is ${policy} for installs and upgrades alike`);
  if (policy !== 'Update' && upgrade !== 'Skip')
    draft.lose(atUpgrade, 'an upgrade adds no CRD, unless crdPolicy is Update, which also changes those that exist');
}

function portTest(draft: Draft, test: Field): void {
  if (test.get('enable').flag() === false || !test.get('enable').exists) return void test.skip();
  if (test.get('ignoreFailures').flag()) return draft.lose(test, 'a failed test always counts here, so none is run');
  draft.copy('test', test.get('enable'));
}

function portRemediation(draft: Draft, install: Field, upgrade: Field): void {
  const [installs, upgrades] = [install, upgrade].map((action) => {
    const isPlain = action.get('strategy.name').text() === 'RetryOnFailure';
    // Flux then retries for ever, and does not read `remediation`.
    if (isPlain) for (const key of ['strategy', 'remediation']) action.get(key).skip();
    return { isPlain, retries: isPlain ? -1 : (action.get('remediation.retries').number() ?? 0) };
  }) as [Retries, Retries];
  const remediation = upgrade.get('remediation');
  const uninstalls = remediation.get('strategy').text() === 'uninstall';
  const remediatesLast = remediation.get('remediateLastFailure').flag();

  const remediates = !upgrades.isPlain && (upgrades.retries !== 0 || !!remediatesLast);
  const retries = upgrades.retries || (remediates ? 0 : installs.retries);
  const remedy = uninstalls ? 'reinstall' : retries === 0 ? 'rollback' : 'rollbackAndRetry';
  const policy = remediates ? remedy : retries === 0 ? 'abort' : 'retry';
  draft.set('failurePolicy', policy, remediation.get('strategy'));
  draft.set(
    'backOffLimit',
    retries > 0 || (policy === 'reinstall' && retries === 0) ? retries : undefined,
    remediation.get('retries'),
  );
  if (policy === 'reinstall')
    draft.warn(
      'After a failed upgrade, `reinstall` uninstalls the release as Flux would, but leaves its data.',
      remediation,
    );
  if (policy === 'retry' && upgrades.retries === 0)
    draft.warn('Flux retries only a failed install. Here a failed upgrade is retried too.', install);
}

interface Retries {
  isPlain: boolean;
  /** Below zero, there is no limit. */
  retries: number;
}

function portApplyMethod(draft: Draft, spec: Field): void {
  const mode = spec.get('upgrade.serverSideApply').text();
  const atInstall = spec.get('install.serverSideApply').flag();
  const serverSide = mode === 'enabled' || mode === 'disabled' ? mode === 'enabled' : atInstall;
  spec.get('rollback.serverSideApply').skip();
  // Flux ignores `force` where it applies server-side.
  if (serverSide) for (const action of ACTIONS) spec.get(`${action}.force`).skip();
  const replaces = !serverSide && !!spec.get('upgrade.force').flag();
  if ((spec.get('rollback.force').flag() ?? replaces) !== replaces && !serverSide)
    draft.lose(spec.get('rollback.force'), "a HelmChart has one setting for all, and has the upgrade's");

  draft.set('serverSide', serverSide, spec.get('upgrade.serverSideApply'));
  draft.set('forceReplace', replaces || undefined, spec.get('upgrade.force'));
  if (replaces && serverSide === undefined)
    draft.warn(
      'Flux 2.8 ignores `force` for a release that it applies server-side. For such a one, remove forceReplace.',
    );
  // Otherwise the fields that Flux has applied would stay for good, even once the chart drops them.
  if (serverSide !== false && !replaces) draft.set('overrideManagers', [FIELD_MANAGER]);
}
