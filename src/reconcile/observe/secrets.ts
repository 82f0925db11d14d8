/** The only reads of a Secret's content. Each result lasts for one decision. */
import type { HelmChart } from '../../api/chart.js';
import { keyOf } from '../../api/key.js';
import type { Files } from '../../job/container-inputs.js';
import { isReport } from '../../job/read/result.js';
import type { PodSummary } from '../../job/read/summaries.js';
import { distinctReferences, type Reference, type Related } from '../../job/related.js';
import { nullsIn } from '../../job/values/dropped-nulls.js';
import type { Cluster } from '../../kube/cluster.js';
import { Redactor } from '../../redaction/redactor.js';
import { secretsIn } from '../../redaction/secrets.js';
import { blockedAt } from '../blocked-error.js';
import type { Observed } from '../decide/observed.js';
import { carries, latestAttempt } from '../decide/progress.js';
import type { Cache } from './cache.js';

/** Parsing more could take memory that all charts share. The runner has no such limit. */
const MAX_REDACTED_BYTES = 100_000;

export async function readRelated({ metadata, spec }: HelmChart, cache: Cache, cluster: Cluster): Promise<Related> {
  const { spec: config, metadata: ofConfig = {} } = cache.configs.get(keyOf(metadata)) ?? {};
  const wanted = metadata.deletionTimestamp ? [] : distinctReferences(spec, config);
  const objects = await Promise.all(wanted.map((each) => readReference(each, metadata.namespace, cluster)));
  const found = objects.filter((object) => object !== undefined);
  return { config, configNulls: nullsIn(ofConfig), variables: cache.variables, objects: found };
}

/** The pods, with the secrets taken out of what an image without the runner printed as it failed. */
export function withRedactedExits(
  facts: Pick<Observed, 'chart' | 'jobs' | 'pods'>,
  cluster: Cluster,
): Promise<PodSummary[]> {
  const attempt = latestAttempt(facts);
  const isUnread = (pod: PodSummary): boolean => !!attempt && !attempt.outcome && carries(attempt)(pod);
  return Promise.all(
    facts.pods.map(async (pod) => {
      const { helm } = pod;
      if (helm.kind !== 'Exited' || helm.code === 0 || !isUnread(pod) || isReport(helm.message)) return pod;
      return { ...pod, helm: { ...helm, message: await redact(helm.message, pod, cluster) } };
    }),
  );
}

async function redact(message: string, { secret, metadata }: PodSummary, cluster: Cluster): Promise<string> {
  // The Job's own copy, since the user's Secrets may have changed since.
  const files = secret
    ? (await readReference({ kind: 'Secret', name: secret }, metadata.namespace, cluster))?.data
    : {};
  if (!files) return "its output is withheld, since the Job's Secret is gone and it cannot be redacted";
  const bytes = Object.values(files).reduce((sum, content) => sum + content.length, 0);
  if (bytes > MAX_REDACTED_BYTES) return "its output is withheld, since the Job's secrets are too large to redact here";
  const redactor = new Redactor();
  for (const [name, content] of Object.entries(files)) redactor.hide(secretsIn(name, content));
  // The kubelet keeps only the end of the log, and may cut a character in two.
  return redactor.redactTail(message.replace(/^\ufffd+/, ''));
}

export async function readReference(
  { kind, name }: Reference,
  namespace: string,
  cluster: Cluster,
): Promise<Related['objects'][number] | undefined> {
  const unread = blockedAt('Observe', `${kind} ${name} cannot be read`);
  if (kind === 'Secret') {
    const secret = await cluster.secrets.get({ namespace, name }).catch(unread);
    return secret && { kind, name, uid: secret.metadata?.uid ?? '', data: decode(secret.data) };
  }
  const configMap = await cluster.configMaps.get({ namespace, name }).catch(unread);
  return (
    configMap && {
      kind,
      name,
      uid: configMap.metadata?.uid ?? '',
      data: { ...configMap.data, ...decode(configMap.binaryData) },
    }
  );
}

function decode(data: Record<string, string> = {}): Files {
  return Object.fromEntries(Object.entries(data).map(([key, text]) => [key, Buffer.from(text, 'base64')]));
}
