/** All that is wrong with a HelmChart's inputs. Status and `lint` both say what this finds. */
import { placeOf, type HelmChart } from '../../api/chart.js';
import { upgradeCommand, type Context } from '../command.js';
import { checkFailurePolicy, checkForceReplace, checkTimeout, intervalOf } from '../defaults.js';
import { effectiveChart } from '../effective.js';
import { sourceChecks } from '../source/fetch.js';
import { checkVersion, parseSource } from '../source/source.js';
import { deliver, valuesFileChecks } from '../values/delivery.js';
import { assignmentChecks } from '../values/set.js';
import { renderVersion, whyIgnored } from '../values/templates.js';
import { valuesLayers } from '../values/values.js';
import { nextOpening } from '../windows.js';
import { InvalidInput, orInvalid, type Check, type Problem } from './invalid.js';
import { breachesOfLimits } from './limits.js';
import { patchChecks } from './patches.js';
import { healthRuleChecks, soakOf } from './rollout.js';

/** A problem with the reason `DottedKey` is only a warning. */
export function validate(given: Context): Problem[] {
  const { related, defaults } = given;
  const chart = effectiveChart(given.chart, related);
  const { spec } = chart;
  const warnings: Problem[] = [];
  const source = orInvalid(() => parseSource(spec, defaults.stableRepoUrl));
  const hasVersion = !(orInvalid(() => renderVersion(spec, related)) instanceof InvalidInput);
  const checks: Check[] = [
    () => whyIgnored({ ...spec, ignore: false }, related),
    () => renderVersion(spec, related),
    ...(hasVersion ? [() => parseSource(spec, defaults.stableRepoUrl), () => checkVersion(spec)] : []),
    ...(source instanceof InvalidInput ? [] : sourceChecks(source, spec, related)),
    ...valuesFileChecks(spec),
    ...valuesLayers(spec, related).map((layer) => () => warnings.push(...deliver(layer(), spec, related).warnings)),
    ...assignmentChecks(spec),
    ...patchChecks(spec),
    () => checkTimeout(spec),
    () => checkForceReplace(spec),
    () => checkFailurePolicy(spec, defaults),
    ...settingChecks({ ...given, chart }),
  ];
  const problems = [...problemsIn(checks), ...breachesOfLimits(chart, defaults).map(({ problem }) => problem)];
  // Some limits are on all the inputs together.
  const whole = (): unknown => upgradeCommand({ ...given, chart }, someAttempt(chart), undefined);
  return [...(problems.length > 0 ? problems : problemsIn([whole])), ...warnings];
}

/** An edit of these starts no Job, so a mistake in them would otherwise show only at the next upgrade. */
export function settingChecks({ chart: { spec }, defaults }: Context): Check[] {
  return [() => intervalOf(spec, defaults), () => nextOpening(spec, 0), () => soakOf(spec), ...healthRuleChecks(spec)];
}

function problemsIn(checks: Check[]): Problem[] {
  const failures = checks.map(orInvalid).filter((result) => result instanceof InvalidInput);
  return [...new Map(failures.map(({ message, problem }) => [message, problem])).values()];
}

function someAttempt(chart: HelmChart): Parameters<typeof upgradeCommand>[1] {
  const trigger = { cause: 'Edit' } as const;
  return { action: 'Plan', trigger, number: 1, jobName: '', generation: 1, release: placeOf(chart), startedAt: '' };
}
