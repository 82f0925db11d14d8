/** Bare Jobs: Helm alone in its image, with no limits, and with the command line that the controller gave a Job. */
import type { V1Container } from '@kubernetes/client-node';
import { IMAGES } from '../support/environment.js';
import { CHART_LABEL, type Spec } from '../support/helm-chart.js';
import { NAMESPACE, RUN_ANNOTATION, valuesFor, type Stage } from './stage.js';

/** The releases that `prepare` installs. */
export const MODEL = 'model';
export const BARE_MODEL = 'bare-model';

export class Baseline {
  private constructor(
    private readonly stage: Stage,
    private readonly model: V1Container,
  ) {}

  /** Runs each side once, which also warms the machine's caches. */
  static async prepare(stage: Stage, overrides?: Spec) {
    await stage.timeline.reach(await stage.deploy(MODEL, overrides), 'complete');
    const [job] = await stage.cluster.jobs.list(NAMESPACE, { labelSelector: `${CHART_LABEL}=${MODEL}` });
    const baseline = new Baseline(stage, job.spec.template.spec.containers[0]);
    await baseline.deploy(BARE_MODEL);
    return baseline;
  }

  /** Installs the release or, if it exists, upgrades it with new values. Waits for the Job to be Complete. */
  async deploy(release: string, values?: string) {
    const { cluster, timeline } = this.stage;
    const { revision, run } = this.stage.next(release);
    const metadata = { name: `${release}-run-${revision}`, annotations: { [RUN_ANNOTATION]: run } };
    const helm = {
      name: 'helm',
      image: IMAGES.plainHelm4,
      args: this.model.args.map((arg) => (arg === MODEL ? release : arg)),
      volumeMounts: [{ name: 'values', mountPath: '/config' }],
    };
    const spec = {
      restartPolicy: 'Never',
      serviceAccountName: 'helm-runner',
      containers: [helm],
      volumes: [{ name: 'values', configMap: { name: metadata.name } }],
    };

    timeline.mark(run, 'asked');
    await cluster.configMaps.create(NAMESPACE, { metadata, data: { 'values.yaml': values ?? valuesFor(revision) } });
    await cluster.jobs.create(NAMESPACE, {
      metadata,
      spec: { backoffLimit: 0, template: { metadata: { annotations: metadata.annotations }, spec } },
    });
    await timeline.reach(run, 'complete');
    return run;
  }
}
