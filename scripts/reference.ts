/** The pages of the manual that are generated from the API. */
import { readFileSync } from 'node:fs';
import type { Crd, JsonSchema } from '../src/api/crd.js';
import { FAILURE_REASONS, type ReasonInfo } from '../src/api/status/reasons.js';
import { STATE_REASONS } from '../src/api/status/state-reasons.js';

const NOTICE = '<!-- Generated from src/api and scripts/ by `npm run generate`. -->';

const page = (...parts: (string | undefined)[]): string => `${[NOTICE, ...parts].join('\n\n')}\n`;

function typeOf(node: JsonSchema): string {
  if (node['x-kubernetes-int-or-string']) return 'duration';
  if (node.enum)
    return [...new Set(node.enum.filter((value) => value !== '').map((value) => `\`${String(value)}\``))].join(', ');
  if (node.type === 'array') return 'list';
  return node.additionalProperties ? 'map' : String(node.type ?? 'number or string');
}

/** Kubernetes defines the fields of a condition. */
const STANDARD_FIELDS = /^conditions\[\]\./;

function fieldList(node: JsonSchema, isSpec: boolean, prefix = '', indent = ''): string[] {
  return Object.entries((node.properties ?? {}) as Record<string, JsonSchema>).flatMap(([name, field]) => {
    const path = prefix + name;
    if (STANDARD_FIELDS.test(path)) return [];
    const required = isSpec && node.required?.includes(name) ? ', required' : '';
    const children = field.items
      ? fieldList(field.items as JsonSchema, isSpec, `${path}[].`, `${indent}  `)
      : fieldList(field, isSpec, `${path}.`, `${indent}  `);
    return [`${indent}- \`${path}\` (${typeOf(field)}${required}): ${field.description ?? ''}`, ...children];
  });
}

export function fieldReference(crds: Crd[]): string {
  const sections = crds.flatMap(({ spec: { names, versions } }) => {
    const root = versions[0].schema.openAPIV3Schema;
    const parts = ['spec', 'status'].flatMap((part) => {
      const node = root.properties?.[part] as JsonSchema | undefined;
      return node ? [`### ${part}`, fieldList(node, part === 'spec').join('\n')] : [];
    });
    return [`## ${names.kind}`, root.description, ...parts];
  });
  return page('# Field reference', '`kubectl explain` shows the same text.', ...sections);
}

const GROUP_HEADINGS: Record<ReasonInfo['group'], string> = {
  nothing: 'Wait, or do nothing',
  decision: 'Decide whether to go on',
  spec: 'Correct the spec or the chart',
  source: "Check the chart's source",
  application: 'Fix the application',
  cluster: 'Fix the cluster',
  owner: 'Settle who owns it',
};

const RETRIED = { always: 'retried whatever the policy', slowly: 'retried slowly', never: 'not retried' };

function reasonList(group: string): string {
  return Object.entries<ReasonInfo>({ ...STATE_REASONS, ...FAILURE_REASONS })
    .filter(([, info]) => info.group === group)
    .map(([name, { meaning, remedy, retry }]) => {
      const note = Object.hasOwn(FAILURE_REASONS, name) ? ` (${retry ? RETRIED[retry] : 'by policy'})` : '';
      return `- \`${name}\`${note}: ${meaning} ${remedy ?? ''}`.trimEnd();
    })
    .join('\n');
}

export function troubleshooting(): string {
  const written = readFileSync(new URL('symptoms.md', import.meta.url), 'utf8');
  const [before, after] = written.split('<!-- The reasons of Ready -->').map((part) => part.trim());
  return page(
    '# Troubleshooting',
    before,
    '## Ready',
    'The reason of a failed Job has a note on [how it is retried](failures.md#retries). "By policy" means as `failurePolicy` allows.',
    ...Object.entries(GROUP_HEADINGS).flatMap(([group, heading]) => [`### ${heading}`, reasonList(group)]),
    after,
  );
}
