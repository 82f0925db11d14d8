import { existsSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { IMAGES, inCheckout } from '../../support/environment.js';
import { releasedPrograms } from './released.js';

function refuse(message: string): never {
  console.error(message);
  return process.exit(2);
}

function count(name: string, text: string) {
  return /^[1-9]\d*$/.test(text) ? Number(text) : refuse(`--${name} must be a whole number, 1 or more`);
}

/** Reads a list such as `3,10-20`. */
function parseSeeds(text: string) {
  const seeds = text.split(',').flatMap((part) => {
    const [, first, last = first] = /^(\d{1,6})(?:-(\d{1,6}))?$/.exec(part) ?? [];
    if (!first || Number(last) < Number(first)) refuse('--seeds must be seeds and rising ranges, such as 3,10-20');
    return Array.from({ length: Number(last) - Number(first) + 1 }, (_, index) => Number(first) + index);
  });
  return [...new Set(seeds)].sort((a, b) => a - b);
}

/** The reverse of `parseSeeds`. */
export function formatSeeds(seeds: number[]) {
  const ranges: number[][] = [];
  for (const seed of seeds.toSorted((a, b) => a - b)) {
    if (ranges.at(-1)?.[1] === seed - 1) ranges.at(-1)[1] = seed;
    else ranges.push([seed, seed]);
  }
  return ranges.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(',');
}

function parse() {
  const options = {
    seeds: { type: 'string', default: '1-200' },
    steps: { type: 'string', default: '8' },
    parallel: { type: 'string', default: '12' },
    verbose: { type: 'boolean', default: false },
    pods: { type: 'boolean', default: false },
    released: { type: 'string' },
    controller: { type: 'string' },
    'job-image': { type: 'string' },
    'helm3-image': { type: 'string' },
  } as const;
  try {
    return parseArgs({ options }).values;
  } catch (error) {
    return refuse(error.message);
  }
}

export async function readFlags() {
  const flags = parse();
  const run = {
    seeds: parseSeeds(flags.seeds),
    steps: count('steps', flags.steps),
    parallel: count('parallel', flags.parallel),
    verbose: flags.verbose,
  };
  const released = flags.released && (await releasedPrograms(count('released', flags.released)));
  const needsPods = flags.pods || flags['job-image'] || flags['helm3-image'];
  const controller =
    flags.controller ?? released?.controller ?? (needsPods ? inCheckout('dist/helm-controller.js') : undefined);
  if (controller && !existsSync(controller)) refuse(`There is no controller at ${controller}`);
  const jobImage = flags['job-image'] ?? released?.jobImage;
  // The working tree's image for Helm 3 would bring another runner into the test.
  const helm3Image = flags['helm3-image'] ?? jobImage ?? IMAGES.jobWithHelm3;
  return { ...run, subject: { controller, jobImage: jobImage ?? IMAGES.job, helm3Image, knowsPurge: !released } };
}
