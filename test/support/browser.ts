/** Debian's Chromium, and the plugin's page in it. It does not depend on jest, since the benchmark uses it too. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readdirSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import { chromium } from 'playwright-core';
import { inCheckout } from './environment.js';

/** The packages are unpacked and not installed, so Chromium has to be told where its libraries and fonts are. */
export function launchChromium() {
  const candidates = process.env.PATH.split(delimiter).map((folder) => join(folder, 'chromium'));
  const executablePath = realpathSync(candidates.find(existsSync));
  const prefix = join(executablePath, '../../../..');
  const libraries = readdirSync(join(prefix, 'usr/lib'))
    .filter((name) => name.endsWith('-linux-gnu'))
    .flatMap((triplet) => [`usr/lib/${triplet}`, `lib/${triplet}`, `usr/lib/${triplet}/pulseaudio`]);

  const home = mkdtempSync(join(tmpdir(), 'chromium-'));
  const aliases = Object.entries({ 'system-ui': 'Inter', 'sans-serif': 'Inter', sans: 'Inter' }).map(
    ([name, font]) => `<alias><family>${name}</family><prefer><family>${font}</family></prefer></alias>`,
  );
  const fonts = `<dir>${prefix}/usr/share/fonts</dir><cachedir>${prefix}/font-cache</cachedir>${aliases.join('')}`;
  writeFileSync(join(home, 'fonts.conf'), `<fontconfig>${fonts}</fontconfig>`);
  const LD_LIBRARY_PATH = libraries.map((folder) => join(prefix, folder)).join(delimiter);
  return chromium.launch({
    executablePath,
    args: ['--disable-gpu', '--disable-quic'],
    env: { HOME: home, LD_LIBRARY_PATH, FONTCONFIG_FILE: join(home, 'fonts.conf') },
  });
}

/** Runs `kubectl helmchart ui`, and resolves with the address that it prints. */
export async function servePage(
  args: string[],
  { program = inCheckout('dist/kubectl-helmchart.js'), env = {} }: { program?: string; env?: object } = {},
) {
  const child = spawn(program, ['ui', ...args], { env: { ...process.env, ...env } });
  let errors = '';
  child.stderr.on('data', (text) => (errors += text));
  const exited = once(child, 'close');
  const [address] = await Promise.race([once(createInterface(child.stdout), 'line'), exited.then(() => [])]);
  if (!address) throw new Error(`ui has ended: ${errors}`);
  const { origin, hash } = new URL(address);
  return { address, origin, token: hash.replace('#token=', ''), stop: () => (child.kill(), exited) };
}
