/** The pages of the manual that are generated from the API. */
import { readFileSync } from 'node:fs';
import type { Crd, JsonSchema } from '../src/api/crd.js';
import { FAILURE_REASONS, type ReasonInfo } from '../src/api/reasons.js';
import { STATE_REASONS } from '../src/api/state-reasons.js';

const RETRIED = { always: 'under every policy', slowly: 'slowly', never: 'no', byPolicy: 'by `failurePolicy`' };

const NOTICE = '<!-- Generated from src/api and scripts/ by `npm run generate`. -->';

function table(header: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [header, header.map(() => '---'), ...rows].map(line).join('\n');
}

function typeOf(node: JsonSchema): string {
  if (node['x-kubernetes-int-or-string']) return 'integer or string';
  if (node.enum) return [...new Set(node.enum.map((value) => `\`${String(value)}\``))].join(', ');
  if (node.type === 'array') return `list of ${typeOf(node.items as JsonSchema)}`;
  return node.additionalProperties
    ? `map of ${typeOf(node.additionalProperties as JsonSchema)}`
    : String(node.type ?? 'number or string');
}

function fieldRows(node: JsonSchema, prefix: string, markRequired: boolean): string[][] {
  return Object.entries((node.properties ?? {}) as Record<string, JsonSchema>).flatMap(([name, field]) => {
    const required = markRequired && node.required?.includes(name) ? ', required' : '';
    const children = field.items
      ? fieldRows(field.items as JsonSchema, `${prefix}${name}[].`, markRequired)
      : fieldRows(field, `${prefix}${name}.`, markRequired);
    return [[`\`${prefix}${name}\``, typeOf(field) + required, field.description ?? ''], ...children];
  });
}

export function fieldReference(crds: Crd[]): string {
  const sections = crds.flatMap(({ spec: { names, versions } }) => {
    const root = versions[0].schema.openAPIV3Schema;
    const parts = ['spec', 'status'].flatMap((part) => {
      const node = root.properties?.[part] as JsonSchema | undefined;
      return node ? [`### ${part}`, table(['Field', 'Type', 'Meaning'], fieldRows(node, '', part === 'spec'))] : [];
    });
    return [`## ${names.kind}`, root.description, ...parts];
  });
  return `${[NOTICE, '# Field reference', '`kubectl explain` shows the same text.', ...sections].join('\n\n')}\n`;
}

export function troubleshooting(): string {
  const rows = (reasons: Record<string, ReasonInfo>, extra: (info: ReasonInfo) => string[]): string[][] =>
    Object.entries(reasons).map(([name, info]) => [`\`${name}\``, info.meaning, ...extra(info), info.remedy ?? '']);
  return `${[
    NOTICE,
    '# Troubleshooting',
    readFileSync(new URL('symptoms.md', import.meta.url), 'utf8').trim(),
    '## When no Job has failed',
    table(
      ['Reason', 'Meaning', 'What to do'],
      rows(STATE_REASONS, () => []),
    ),
    '## When a Job has failed',
    '[Failure and recovery](failure.md#retries) explains the retries. Any edit of the spec, or a new value of the ' +
      '`helm.kubedex.com/run` annotation, tries again at once.',
    table(
      ['Reason', 'Meaning', 'Retried', 'What to do'],
      rows(FAILURE_REASONS, (info) => [RETRIED[info.retry ?? 'byPolicy']]),
    ),
  ].join('\n\n')}\n`;
}
