import { expect } from '@jest/globals';
import { fluxRepository, type Files } from '../../support/flux-repository.js';
import { comparable, idOf, imported, isChart, isRelease, type Built } from '../../support/migrated.js';
import { scratchDirectory } from '../../support/scratch.js';

/** Checks both steps of `import --write` against what `build` gave before it. */
export function expectMigrated(files: Files, build: (top: string) => Built[], left: string[] = []) {
  const repository = fluxRepository(scratchDirectory(), files);
  const before = build(repository.top);
  const [kept, moved] = [true, false].map((isLeft) =>
    before.filter((each) => isRelease(each) && left.includes(each.metadata.name) === isLeft),
  );
  const wanted = Object.fromEntries(moved.map((each) => [idOf(each), comparable(imported(each, before) as Built)]));
  const chartsIn = (built: Built[]) =>
    Object.fromEntries(built.filter(isChart).map((each) => [idOf(each), comparable(each)]));

  const { code, output } = repository.run();
  expect({ code, output }).toEqual({ code: left.length > 0 ? 1 : 0, output: expect.stringContaining('Step 1 of 2') });
  const first = build(repository.top);
  expect(chartsIn(first)).toEqual(wanted);
  expect(
    first
      .filter((each) => isRelease(each) && each.spec.suspend)
      .map(idOf)
      .sort(),
  ).toEqual(moved.map(idOf).sort());

  repository.commit();
  repository.run();
  expect(repository.changed()).toEqual([]);
  repository.run({ isFinishing: true });
  if (left.length === 0)
    for (const file of repository.changed().filter((line) => line.startsWith(' M')))
      expect(repository.read(file.slice(3))).not.toMatch(/handed-over|HelmChart\|HelmRelease/);
  const second = build(repository.top);
  expect(chartsIn(second)).toEqual(wanted);
  expect(second.filter(isRelease)).toEqual(kept);
  return second;
}
