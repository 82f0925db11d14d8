/**
 * The controller names a post-renderer that no plain Helm has. This puts a relay in its place, which hands the
 * manifest to the runner over a socket. The runner can then say why a patch failed, which Helm 4 would not pass on.
 */
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { POST_RENDERER, POST_RENDERER_FLAG } from '../../../src/api/runner.js';
import { scratchFolder } from '../io/scratch.js';

export interface Invocation {
  args: string[];
  env?: NodeJS.ProcessEnv;
}

export type PostRenderer = (manifest: string) => Promise<string>;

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
  { render, isVersion4 }: { render: PostRenderer | undefined; isVersion4: boolean },
  helm: (invocation: Invocation) => Promise<T>,
): Promise<T> {
  const at = args.indexOf(POST_RENDERER_FLAG);
  if (at < 0) return helm({ args, env });
  if (!render) return helm({ args: args.toSpliced(at, 1), env });

  const folder = scratchFolder([['relay.cjs', RELAY]]);
  const relay = join(folder, 'relay.cjs');
  let failure: unknown;
  const server = createServer({ requestTimeout: 0 }, (request, response) => {
    text(request)
      .then(render)
      .then(
        (manifest) => response.end(manifest),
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
        ? { args, env: { ...env, HELM_PLUGINS: pluginsWith(relay) } }
        : { args: args.toSpliced(at, 1, ...asProgram), env },
    );
  } catch (error) {
    throw failure ?? error;
  } finally {
    server.close();
  }
}

function pluginsWith(script: string): string {
  const plugin = {
    apiVersion: 'v1',
    name: POST_RENDERER,
    version: '1.0.0',
    type: 'postrenderer/v1',
    runtime: 'subprocess',
    runtimeConfig: { platformCommand: [{ command: process.execPath, args: [script] }] },
  };
  return scratchFolder([[`${POST_RENDERER}/plugin.yaml`, JSON.stringify(plugin)]]);
}
