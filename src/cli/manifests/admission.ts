/** What the API server would do with a manifest: refuse it by the CRD's schema and rules, or store it. */
import { parse, type ParseResult } from '@marcbachmann/cel-js';
import { Ajv, type ErrorObject, type ValidateFunction } from 'ajv';
import { Pointer } from 'rfc6902';
import { crds, type JsonSchema } from '../../api/crd.js';
import { manifestSchemaOf } from '../../api/json-schema.js';
import type { Path } from '../../job/validation/field.js';
import { isMap, type Content } from '../input/objects.js';
import { didYouMean } from './suggestions.js';

export interface Refusal {
  path: Path;
  cause: string;
  /** Whether it is the message of a CEL rule, which is a whole sentence. */
  isRule?: boolean;
}

const SCHEMAS = new Map(crds.map((crd) => [crd.spec.names.kind, manifestSchemaOf(crd)]));
export const KINDS = [...SCHEMAS.keys()];

const TYPES: Record<string, string> = { object: 'a map', array: 'a list', integer: 'a whole number' };
const validators = new Map<string, ValidateFunction>();
const programs = new Map<string, ParseResult>();

/** `old` is the live object that the manifest would replace. */
export function refusalsOf(kind: string, content: Content, old?: object): Refusal[] {
  const schema = SCHEMAS.get(kind) ?? {};
  const options = { allErrors: true, strict: false, verbose: true, meta: false, validateSchema: false };
  const validate = validators.get(kind) ?? new Ajv({ ...options, code: { optimize: false } }).compile(schema);
  validators.set(kind, validate);
  if (validate(content)) return brokenRules(schema, stored(kind, content), old, []);
  // A value of the wrong type also fails its enum, so only the first error for each field is kept.
  const refusals = (validate.errors ?? []).toReversed().map(refusalFor);
  return [...new Map(refusals.map((each) => [String(each.path), each])).values()].toReversed();
}

/** Drops nulls as the API server does, which keeps only those inside a free-form field. */
export function stored(kind: string, content: Content): Content {
  const prune = (value: unknown, schema: JsonSchema | undefined): unknown => {
    if (Array.isArray(value)) return value.map((item) => prune(item, schema?.items as JsonSchema));
    if (!isMap(value) || !(schema?.properties || schema?.additionalProperties)) return value;
    const entries = Object.entries(value).filter(([, child]) => child !== null);
    return Object.fromEntries(entries.map(([name, child]) => [name, prune(child, fieldOf(schema, name))]));
  };
  return prune(content, SCHEMAS.get(kind)) as Content;
}

function fieldOf({ properties, additionalProperties }: JsonSchema, name: string): JsonSchema | undefined {
  return (properties?.[name] ?? (additionalProperties || undefined)) as JsonSchema | undefined;
}

function brokenRules(schema: JsonSchema | undefined, self: unknown, oldSelf: unknown, path: Path): Refusal[] {
  if (!schema) return [];
  const rules = (schema['x-kubernetes-validations'] ?? []) as { rule: string; message: string }[];
  const broken = rules.filter(
    ({ rule }) => (oldSelf || !rule.includes('oldSelf')) && !programOf(rule)({ self, oldSelf }),
  );
  const below = Array.isArray(self)
    ? self.flatMap((item, index) => brokenRules(schema.items as JsonSchema, item, undefined, [...path, index]))
    : Object.entries(isMap(self) ? self : {}).flatMap(([name, child]) =>
        brokenRules(fieldOf(schema, name), child, isMap(oldSelf) ? oldSelf[name] : undefined, [...path, name]),
      );
  return [...broken.map(({ message }) => ({ path, cause: message, isRule: true })), ...below];
}

function programOf(rule: string): ParseResult {
  const program = programs.get(rule) ?? parse(rule);
  programs.set(rule, program);
  return program;
}

function refusalFor({ instancePath, keyword, params, parentSchema, data, message = '' }: ErrorObject): Refusal {
  const steps = Pointer.fromJSON(instancePath).tokens.slice(1);
  const path = steps.map((step) => (/^\d+$/.test(step) ? Number(step) : step));
  const { properties = {}, type, enum: allowed } = parentSchema as JsonSchema;
  if (keyword === 'required') return { path: [...path, String(params.missingProperty)], cause: 'is missing' };
  if (keyword === 'additionalProperties') {
    const name = String(params.additionalProperty);
    return { path: [...path, name], cause: `is not a known field${didYouMean(name, Object.keys(properties))}` };
  }
  if (allowed)
    return {
      path,
      cause: `must be one of: ${[...new Set(allowed.flatMap((each) => (each === null || each === '' ? [] : String(each))))].join(', ')}`,
    };
  if (keyword !== 'type') return { path, cause: message.replace('NOT', 'not') };
  const types = [type]
    .flat()
    .map(String)
    .filter((each) => each !== 'null');
  const wantsQuotes = types.includes('string') && typeof data !== 'object';
  const expected = types.map((each) => TYPES[each] ?? `a ${each}`).join(' or ');
  return { path, cause: `must be ${expected}${wantsQuotes ? ': put it in quotes' : ''}` };
}
