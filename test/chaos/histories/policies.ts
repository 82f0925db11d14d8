/** What stays the same through a history. */
import type { Dice } from './dice.js';

export type Policies = ReturnType<typeof policiesOf>;

export function policiesOf(dice: Dice, knowsPurge: boolean) {
  const { fields, ...basics } = basicsOf(dice);
  const deletionPolicy = dice.weighted({ Uninstall: 5, Purge: 2, Orphan: 1 });
  const extras = {
    ...((deletionPolicy !== 'Purge' || knowsPurge) && { deletionPolicy }),
    ...(fields.failurePolicy === 'rollback' && dice.chance(0.4) && { failurePolicy: 'rollbackAndRetry' as const }),
    ...(dice.chance(0.25) && { cleanupOnFail: true }),
  };
  return {
    ...basics,
    fields: { ...fields, ...extras },
    /** Each version is then a tag. */
    isInGit: dice.chance(0.3),
    isPatched: dice.chance(0.25),
    /** Whether the Secret goes to a `targetPath`, and a ConfigMap and a file of the chart go below the values. */
    hasLayers: dice.chance(0.3),
  };
}

function basicsOf(dice: Dice) {
  const approval = dice.weighted({ Automatic: 4, Risky: 1.2, Manual: 1 });
  const isChecked = dice.chance(0.8);
  const hasDependency = dice.chance(0.2);
  return {
    /** These go into the spec as they are. */
    fields: {
      approval,
      // The controller refuses reinstall together with any approval but Automatic.
      failurePolicy: dice.weighted({ retry: 3, rollback: 4, abort: 1, reinstall: approval === 'Automatic' ? 1.5 : 0 }),
      backOffLimit: dice.pick([0, 0, 1]),
      // A retry of a rollout that has already passed its deadline takes this long.
      timeout: 60,
      test: dice.chance(0.5),
      // With fewer, a step could prune a revision that it made itself, before the test has read it.
      maxHistory: dice.pick([3, 3, 10]),
      crdPolicy: dice.weighted({ '': 3, Create: 1, Update: 1, Skip: 1 }) || undefined,
      // So long that a check runs only when a step makes it due.
      ...(isChecked && { interval: '12h', driftPolicy: dice.weighted({ Ignore: 1, Detect: 1, Correct: 2 }) }),
    },
    usesHelm3: dice.chance(0.2),
    hasDependency,
    hasSecret: hasDependency || dice.chance(0.15),
  };
}
