/** Helm looks a registry up by its exact host. The kubelet also takes wildcards and paths, and people share one Secret. */
import * as z from 'zod';
import { parseJson } from '../json.js';

const byRegistry = z.record(z.string(), z.unknown()).optional();
const dockerConfig = z.looseObject({ auths: byRegistry, credHelpers: byRegistry });

/** The config, with the entries that are meant for this chart also under the name of its host. */
export function withExactHost(config: string | Buffer, chart: string): string | Buffer {
  const parsed = parseJson(dockerConfig, config.toString());
  const reference = chart.replace(/^oci:\/\//, '');
  const [host = ''] = reference.split('/');
  if (!parsed || reference === chart || host in { ...parsed.auths, ...parsed.credHelpers }) return config;

  const [best] = (['credHelpers', 'auths'] as const)
    .flatMap((section) => Object.entries(parsed[section] ?? {}).map(([key, entry]) => ({ section, key, entry })))
    .filter(({ key }) => covers(key, reference))
    .sort((a, b) => Number(a.key.includes('*')) - Number(b.key.includes('*')) || b.key.length - a.key.length);
  return best ? JSON.stringify({ ...parsed, [best.section]: { ...parsed[best.section], [host]: best.entry } }) : config;
}

/** A `*` stands for any text within one part of the host. */
function covers(key: string, reference: string): boolean {
  const prefix = key.replace(/^https?:\/\//, '').replace(/\/(v[12]\/?)?$/, '');
  const pattern = prefix.replace(/[^\w*]/g, '\\$&').replace(/\*+/g, '[^./:]*');
  // Each wildcard multiplies the time that a mismatch takes.
  return prefix.split('*').length <= 5 && new RegExp(`^${pattern}(/|$)`).test(reference);
}
