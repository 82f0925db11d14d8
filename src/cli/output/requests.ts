import { GROUP } from '../../api/names.js';
import type { RequestResult } from '../charts/requests.js';
import { json } from './text.js';

/** Confirms a change to a HelmChart, in the form that kubectl uses. */
export function confirmation({ chart, summary }: RequestResult, format?: 'json'): string {
  return format ? json(chart) : `helmchart.${GROUP}/${chart.metadata.name} ${summary}`;
}
