/** The controller's settings, as far as the plugin can know them. */
import { readConfig, type Config } from '../../config.js';

/** `env` is that of the controller's Deployment. Without it, these are the built-in defaults. */
export function settingsFrom(env: NodeJS.ProcessEnv = {}): Config {
  const read = readConfig([], env);
  if (read.kind !== 'Run') throw new Error("the controller's settings cannot be read");
  // The controller's proxy is dropped, because it is meant for the cluster's network.
  return { ...read.config, proxy: {} };
}
