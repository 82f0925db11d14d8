/** `valuesTemplate`, `ignoreWhen` and `version`, and the cluster's variables that they read. */
import { parseDocument } from 'yaml';
import type { Spec } from '../../api/spec/spec.js';
import { Renderer } from '../../template/render.js';
import { TemplateError } from '../../template/syntax.js';
import { MAX_FILES_BYTES } from '../container-inputs.js';
import type { Related, Variables } from '../related.js';
import { Field, SPEC } from '../validation/field.js';
import { checkNesting, checkSize, InvalidInput } from '../validation/invalid.js';
import { checkValues } from './check.js';

const MAX_TEMPLATE_BYTES = 32_000;
const MAX_VARIABLES_BYTES = 100_000;

/** The entry of the ConfigMap that holds the variables. */
export const VARIABLES_ENTRY = 'variables.yaml';

export function parseVariables(where: string, text: string | undefined): Variables {
  if (text === undefined) return { problem: `${where} does not exist` };
  try {
    const field = new Field([], { name: where });
    checkSize(field, Buffer.byteLength(text), MAX_VARIABLES_BYTES);
    checkValues(field, text);
    const document = parseDocument(text, { merge: true });
    const [error] = document.errors;
    if (error) return { problem: `${where}: line ${error.linePos?.[0].line} is not YAML (${error.code})` };
    const values: unknown = document.toJS() ?? {};
    // An alias can make it deeper than its text, and even circular.
    checkNesting(field, values);
    return { values };
  } catch (error) {
    return { problem: error instanceof InvalidInput ? error.message : `${where}: ${(error as Error).message}` };
  }
}

/** Only strings are rendered, each by itself, so no variable can change the structure around it. */
export function renderValues({ valuesTemplate = {} }: Spec, related: Related): Record<string, unknown> {
  checkSize(SPEC.at('valuesTemplate'), Buffer.byteLength(JSON.stringify(valuesTemplate)), MAX_TEMPLATE_BYTES);
  checkNesting(SPEC.at('valuesTemplate'), valuesTemplate);
  const render = rendererFor(related);
  const walk = (field: Field, value: unknown): unknown => {
    if (typeof value === 'string') return render(field, value);
    if (Array.isArray(value)) return value.map((item, index) => walk(field.at(index), item));
    if (typeof value !== 'object' || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, walk(field.at(key), item)]));
  };
  return walk(SPEC.at('valuesTemplate'), valuesTemplate) as Record<string, unknown>;
}

export function renderVersion({ version }: Spec, related: Related): string | undefined {
  if (!version?.includes('{{')) return version;
  const result = rendererFor(related)(SPEC.at('version'), version.trim());
  // YAML has already read the variable 1.10 as 1.1.
  if (typeof result === 'string' && !result.includes('{{')) return result;
  throw new InvalidInput(
    'InvalidTemplate',
    SPEC.at('version'),
    'must give a version as text: put the variable in quotes',
  );
}

/** Why the chart is ignored, if it is. */
export function whyIgnored({ ignore, ignoreWhen }: Spec, related: Related): string | undefined {
  if (ignore) return 'spec.ignore is set';
  if (!ignoreWhen?.trim()) return undefined;
  const result = rendererFor(related)(SPEC.at('ignoreWhen'), ignoreWhen.trim());
  const word = typeof result === 'string' ? result.trim() : JSON.stringify(result);
  if (word !== 'true' && word !== 'false') {
    throw new InvalidInput(
      'InvalidTemplate',
      SPEC.at('ignoreWhen'),
      'must give true or false, as {{ne cluster.env "prod"}} does',
    );
  }
  return word === 'true' ? 'spec.ignoreWhen is true' : undefined;
}

class NoVariables extends TemplateError {}

function rendererFor({ variables }: Related): (field: Field, source: string) => unknown {
  const renderer = new Renderer(() => {
    if ('problem' in variables) throw new NoVariables(`the cluster's variables cannot be read: ${variables.problem}`);
    return variables.values;
  }, MAX_FILES_BYTES);
  return (field, source) => {
    try {
      return renderer.render(source);
    } catch (error) {
      if (!(error instanceof TemplateError)) throw error;
      const details = error instanceof NoVariables ? ({ needs: { variables: true } } as const) : {};
      throw new InvalidInput('InvalidTemplate', field, error.message, details);
    }
  };
}
