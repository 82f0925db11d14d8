/**
 * Helm's post-renderer is a relay, which hands the manifest to the runner over a socket. The runner can then say why a
 * patch failed, which Helm 4 would not pass on.
 */
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { POST_RENDERER, POST_RENDERER_FLAG } from '../../../src/api/runner/helm-arguments.js';
import { Scratch } from '../io/scratch.js';

export interface Invocation {
  args: string[];
  env?: NodeJS.ProcessEnv;
}

/** `renderAgain` has a second Helm render the same objects with no post-renderer. */
export type PostRenderer = (manifest: string, renderAgain: () => Promise<string>) => Promise<string>;

/** Helm takes an empty answer for a failure, even if the chart has rendered nothing. */
const NO_OBJECTS = '# There are no objects.\n';

const RELAY = `
const socketPath = require('node:path').join(__dirname, 'socket');
process.stdin.pipe(require('node:http').request({ socketPath, method: 'POST' }, (answer) => {
  process.exitCode = answer.statusCode === 200 ? 0 : 1;
  answer.pipe(process.stdout);
}));
`;

/** Runs `helm` with the relay. If `render` throws, its error takes the place of Helm's. */
export async function withPostRenderer<T>(
  { args, env }: Invocation,
  { render, isVersion4 }: { render?: (manifest: string) => Promise<string>; isVersion4: boolean },
  helm: (invocation: Invocation) => Promise<T>,
): Promise<T> {
  if (!render) return helm({ args, env });

  const scratch = new Scratch();
  const folder = scratch.folder([['relay.cjs', RELAY]]);
  const relay = join(folder, 'relay.cjs');
  let failure: unknown;
  const server = createServer({ requestTimeout: 0 }, (request, response) => {
    text(request)
      .then(render)
      .then(
        (manifest) => response.end(manifest.trim() ? manifest : NO_OBJECTS),
        (error: unknown) => {
          failure = error;
          response.writeHead(500).end();
        },
      );
  });
  await once(server.listen(join(folder, 'socket')), 'listening');
  try {
    // Helm 3 takes a program, and Helm 4 only a plugin. That hides the image's plugins, so the chart must be local by now.
    const asProgram = [`--post-renderer=${process.execPath}`, `--post-renderer-args=${relay}`];
    return await helm(
      isVersion4
        ? { args: [...args, POST_RENDERER_FLAG], env: { ...env, HELM_PLUGINS: pluginsWith(scratch, relay) } }
        : { args: [...args, ...asProgram], env },
    );
  } catch (error) {
    throw failure ?? error;
  } finally {
    server.close();
    scratch.remove();
  }
}

function pluginsWith(scratch: Scratch, script: string): string {
  const plugin = {
    apiVersion: 'v1',
    name: POST_RENDERER,
    version: '1.0.0',
    type: 'postrenderer/v1',
    runtime: 'subprocess',
    runtimeConfig: { platformCommand: [{ command: process.execPath, args: [script] }] },
  };
  return scratch.folder([[`${POST_RENDERER}/plugin.yaml`, JSON.stringify(plugin)]]);
}
