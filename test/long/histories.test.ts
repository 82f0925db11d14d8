import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from '@jest/globals';
import { inCheckout } from '../support/environment.js';

/** If a change to the steps makes these seeds miss a situation, choose others with `--verbose`. */
const SEEDS = [2, 4, 5, 7, 8, 9, 10, 112, 134];
const SITUATIONS = [
  'an upgrade was held because it would delete data',
  'a plan waited for an owned claim',
  'a plan waited under Risky',
  'an approval deleted a data object',
  'Purge deleted data',
  'an uninstall left data, and an install adopted it',
  'a rollback left a claim',
  'a renamed HelmChart took its release over',
  'an edit came while Helm ran',
  'a check led to an upgrade',
  'a check found only lower versions',
  'a check followed a change by hand',
  'a check ran beside a plan or a rollback',
  'a check for drift came straight after an upgrade',
  'an approved plan was compared with what happened',
  'a hook failed',
  'a test failed',
  'the policy rolled back',
  'a rollback that was asked for succeeded',
  'status was lost while a newer version was published',
  'a chart and its dependency were upgraded in one step',
];
const TIMEOUT_MS = 600_000;

test(
  'through whole histories, no data is lost, Ready is true and dependencies go first',
  async () => {
    const args = [inCheckout('test/chaos/histories/main.ts'), `--seeds=${SEEDS}`, '--steps=8'];

    const { stdout } = await promisify(execFile)(inCheckout('node_modules/.bin/tsx'), args, {
      timeout: TIMEOUT_MS - 30_000,
    }).catch((error) => {
      // The steps of a history that failed are on stdout.
      throw new Error(`${error.stdout}${error.stderr}`);
    });

    expect(stdout).toContain(`${SEEDS.length} of ${SEEDS.length} histories passed`);
    for (const situation of SITUATIONS) expect(stdout).toMatch(new RegExp(`^ +[1-9]\\d*  ${situation}$`, 'm'));
  },
  TIMEOUT_MS,
);
