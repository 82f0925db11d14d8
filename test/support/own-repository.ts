/** A repository of the chart `own`, whose versions hold whatever objects a test gives them. */
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { writeIndex } from './archive.js';
import { CHECKED } from './attempts.js';
import { serveCharts } from './chart-server.js';
import { publishChart } from './own-chart.js';
import { scratchDirectory } from './scratch.js';
import { configMap } from './verbatim.js';

const stamp = configMap('{{ .Release.Name }}', { version: '{{ .Chart.Version }}', colour: '{{ .Values.colour }}' });

/** The chart version and the value `colour` that are live in the cluster. Every version has a ConfigMap for this. */
export const live = async ({ namespace, name }) => (await namespace.get('configmap', name)).data;

export async function ownRepository() {
  const directory = scratchDirectory();
  const { url } = await serveCharts(directory);
  const range = { chart: 'own', repo: url, version: '1.x', wait: false };

  return {
    directory,
    /** The fields of a spec that asks for `1.x`. */
    range,
    /** The same, followed at each check. */
    followed: { ...range, ...CHECKED },
    archive: (version: string) => join(directory, `own-${version}.tgz`),

    publish(version: string, ...objects: (object | string)[]) {
      const templates = [stamp, ...objects].map((object, index) => [`templates/${index}.yaml`, object]);
      return publishChart({ 'values.yaml': { colour: 'blue' }, ...Object.fromEntries(templates) }, version, directory);
    },

    async withdraw(version: string) {
      await rm(this.archive(version));
      writeIndex(directory);
    },
  };
}
