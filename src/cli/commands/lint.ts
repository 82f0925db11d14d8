import type { Command } from '../command-line/options.js';
import { json, plain } from '../output/text.js';
import { findingLine, type Finding } from '../manifests/findings.js';
import { readSetting } from '../manifests/load.js';
import { lint as lintAll } from '../manifests/lint.js';

const STYLES = { error: 'red', warning: 'yellow', unchecked: 'dim' } as const;

export const lint: Command = {
  name: 'lint',
  args: [],
  flags: ['filename', 'variables', 'output'],
  summary: 'Find the mistakes in manifests, with no cluster',
  details: `Reports what the API server or the controller would refuse or warn of, and what only the whole set shows.
Exits 1 if there is an error. A warning, or something that could not be checked, does not count.`,

  async run(invocation) {
    const { flags, screen, print, note } = invocation;
    const setting = await readSetting(invocation);
    const findings = lintAll(setting);
    if (flags.output) print(json({ items: findings }));
    else for (const each of findings) print(screen.paint(STYLES[each.level], plain(findingLine(each))));

    const count = (level: Finding['level']): number => findings.filter((each) => each.level === level).length;
    const charts = setting.manifests.ours.filter(({ kind }) => kind === 'HelmChart').length;
    note(
      `HelmCharts: ${charts}. Errors: ${count('error')}. Warnings: ${count('warning')}. Not checked: ${count('unchecked')}.`,
    );
    return count('error') > 0 ? 1 : 0;
  },
};
