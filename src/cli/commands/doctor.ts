import type { Command } from '../command-line/options.js';
import { examine, type Finding } from '../installation/diagnosis.js';
import { beside, json, type Style } from '../output/text.js';

const STYLES: Record<Finding['level'], Style> = { ok: 'green', note: 'yellow', problem: 'red' };

export const doctor: Command = {
  name: 'doctor',
  args: [],
  flags: ['output'],
  summary: 'Check the installation, and say what to do about each finding',
  details: 'Exits 0 if there is no problem. It changes nothing, and needs the right to read across the cluster.',

  async run({ flags, connect, screen, print }) {
    const findings = await examine(connect());
    if (flags.output) print(json({ items: findings }));
    else
      for (const { level, message } of findings)
        print(beside(screen.paint(STYLES[level], level.padEnd(9)), message, screen.width));
    return findings.some(({ level }) => level === 'problem') ? 1 : 0;
  },
};
