/** The plugin's page, as a test uses it. */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@jest/globals';
import type { Browser, BrowserContextOptions, Page } from 'playwright-core';
import { stringify } from 'yaml';
import { launchChromium, servePage } from './browser.js';
import { cleanUp } from './cleanup.js';
import { kubectl } from './command.js';
import { inCheckout } from './environment.js';
import { scratchDirectory } from './scratch.js';

const PATIENCE_MS = 1000 * Number(process.env.TEST_PATIENCE_SECONDS ?? 180);

export async function startPage(...options: Parameters<typeof servePage>) {
  const server = await servePage(...options);
  cleanUp(server.stop);
  return server;
}

/** Returns a way to open an address in a new profile of one browser. */
export function useBrowser() {
  let launching: Promise<Browser> | undefined;
  cleanUp(async () => (await launching)?.close());
  return async (address: string, options: BrowserContextOptions = {}) => {
    const browser = await (launching ??= launchChromium());
    const page = await browser.newPage({ viewport: { width: 1366, height: 800 }, reducedMotion: 'reduce', ...options });
    page.setDefaultTimeout(PATIENCE_MS);
    /** Uncaught errors, and whatever the content security policy has refused. */
    const faults: string[] = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()));
    await page.goto(address);
    return Object.assign(page, { faults, shows: (text: string | RegExp) => page.getByText(text).first().waitFor() });
  };
}

/** Runs axe's rules on what the page shows now, in light and in dark. It also has to fit the window's width. */
export async function expectAccessible(page: Page) {
  if (!(await page.evaluate('!!window.axe')))
    await page.evaluate(`${readFileSync(inCheckout('node_modules/axe-core/axe.min.js'), 'utf8')};0`);
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme });
    const rules = colorScheme === 'dark' ? "runOnly: ['color-contrast'], " : '';
    const { violations } = await page.evaluate<{ violations }>(`axe.run({ ${rules}preload: false })`);
    const found = violations.flatMap(({ id, nodes }) =>
      nodes.map(({ html, failureSummary }) => [id, html, failureSummary]),
    );
    expect([page.url(), colorScheme, found]).toEqual([page.url(), colorScheme, []]);
  }
  expect([page.url(), await page.evaluate('document.documentElement.scrollWidth > innerWidth')]).toEqual([
    page.url(),
    false,
  ]);
}

/** A kubeconfig with these contexts. Each is the test's own, but for the `user`, `server` and `namespace` that it gives. */
export async function kubeconfigWith(contexts: Record<string, { user?: object; server?: string; namespace?: string }>) {
  const own = JSON.parse(await kubectl(['config', 'view', '--raw', '--flatten', '--minify', '--output=json']));
  const [[{ cluster }], [{ user }]] = [own.clusters, own.users];
  const entries = Object.entries(contexts);
  const file = join(scratchDirectory(), 'kubeconfig');
  const config = {
    ...own,
    'current-context': entries[0][0],
    clusters: entries.map(([name, { server = cluster.server }]) => ({ name, cluster: { ...cluster, server } })),
    users: entries.map(([name, each]) => ({ name, user: each.user ?? user })),
    contexts: entries.map(([name, { namespace }]) => ({ name, context: { cluster: name, user: name, namespace } })),
  };
  writeFileSync(file, stringify(config));
  return { file, server: cluster.server as string };
}
