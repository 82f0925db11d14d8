/** The controller names a post-renderer that no plain Helm has. This puts the runner's own in its place. */
import { dirname, join } from 'node:path';
import { POST_RENDERER, POST_RENDERER_FLAG } from '../../../src/api/runner.js';
import { scratchFolder } from '../io/scratch.js';

export interface Invocation {
  args: string[];
  env?: Record<string, string>;
}

/** Helm 3 takes a program, and Helm 4 only a plugin. That hides the image's plugins, so the chart must be local by now. */
export function withPostRenderer({ args, env }: Invocation, isVersion4: boolean): Invocation {
  const at = args.indexOf(POST_RENDERER_FLAG);
  if (at < 0) return { args, env };
  const script = join(dirname(process.argv[1] ?? ''), 'post-render.cjs');
  if (!isVersion4)
    return {
      env,
      args: args.toSpliced(at, 1, `--post-renderer=${process.execPath}`, `--post-renderer-args=${script}`),
    };

  const plugin = {
    apiVersion: 'v1',
    name: POST_RENDERER,
    version: '1.0.0',
    type: 'postrenderer/v1',
    runtime: 'subprocess',
    runtimeConfig: { platformCommand: [{ command: process.execPath, args: [script] }] },
  };
  return {
    args,
    env: { ...env, HELM_PLUGINS: scratchFolder([[`${POST_RENDERER}/plugin.yaml`, JSON.stringify(plugin)]]) },
  };
}
