/** Lists the HelmCharts of several clusters at once. */
import type { HelmChart } from '../../api/chart.js';
import { openConnection, type ConnectionOptions } from '../connection.js';
import { errorLine } from '../output/errors.js';
import type { Selection } from './lookup.js';

const TIMEOUT_SECONDS = 5;

/** The answer of one kubeconfig context, which has either `charts` or an `error`. */
export interface ContextCharts {
  context: string;
  charts?: HelmChart[];
  error?: string;
}

type Query = Omit<ConnectionOptions, 'context'> & Selection;

export function listInContexts(contexts: string[], query: Query): Promise<ContextCharts[]> {
  return Promise.all(contexts.map((context) => listInContext(context, query)));
}

async function listInContext(
  context: string,
  { name, allNamespaces, selector, ...options }: Query,
): Promise<ContextCharts> {
  const signal = AbortSignal.timeout(1000 * TIMEOUT_SECONDS);
  try {
    const { cluster, namespace } = openConnection({ ...options, context: [context] }, signal);
    const fieldSelector = name && `metadata.name=${name}`;
    return {
      context,
      charts: await cluster.charts.list(allNamespaces ? '' : namespace, { fieldSelector, labelSelector: selector }),
    };
  } catch (error) {
    return { context, error: signal.aborted ? `it did not answer within ${TIMEOUT_SECONDS} s` : errorLine(error) };
  }
}
