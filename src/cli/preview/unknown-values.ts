/**
 * Finds the values that a chart does not know. Helm silently ignores them. Charts do not declare every value that they
 * read, so the templates are searched too, and a doubtful value is not reported.
 */
import type { ChartFiles } from '../../../job-image/src/index.js';
import { readYaml } from '../../api/syntax/yaml.js';
import { spelled } from '../../job/validation/field.js';
import { decodeText } from '../../text/decode.js';
import { isMap, type Content } from '../input/objects.js';
import { didYouMean } from '../manifests/suggestions.js';

/** Helm reads `global` and `tags` itself. Keys that start with `x-`, `.` or `_` usually hold YAML anchors. */
const FOR_ANY_CHART = /^(global$|tags$|x-|[._])/;
/** The template functions that use a whole map, whatever its keys are. */
const WHOLE_MAP_FUNCTIONS = String.raw`\b(?:to(?:Yaml|Json|Toml|RawJson|PrettyJson)\w*|range|omit|keys|merge\w*|deepCopy|tplvalues\w*)\b`;
const MANY_KEYS = 6;

interface Schema {
  properties?: Record<string, Schema | undefined>;
  additionalProperties?: unknown;
  patternProperties?: unknown;
  $ref?: string;
}

/** The defaults and the schema of one map in a chart's values. */
interface Known {
  /** The map's key, which is `Values` at the top. */
  name: string;
  defaults: Content;
  schema: Schema;
}

export interface UnknownValue {
  path: string;
  message: string;
}

/** `given` are the user's values files, each as it was parsed. */
export function unknownValues(files: ChartFiles, given: unknown[]): UnknownValue[] {
  // A value may be a template that reads another.
  const texts = [...files].flatMap(([path, content]) =>
    /(^|\/)(templates\/|(values|Chart)\.yaml$|files\/)/.test(path) ? decodeText(content) : [],
  );
  const actions = [...[...texts, JSON.stringify(given)].join('\n').matchAll(/\{\{.*?\}\}|\bcondition"?:.*?$/gms)];
  const code = actions.map(([action]) => action).join('\n');
  const found = given.flatMap((values) => inChart(files, values, [], code));
  return [...new Map(found.map((each) => [each.path, each])).values()];
}

function inChart(
  files: ChartFiles,
  values: unknown,
  path: string[],
  code: string,
  inherited: unknown = {},
): UnknownValue[] {
  if (!isMap(values)) return [];
  const defaults = { ...mapIn(files, 'values.yaml'), ...(isMap(inherited) && inherited) };
  const subcharts = subchartsOf(files);
  const own = Object.entries(values).filter(([key]) => !FOR_ANY_CHART.test(key) && !subcharts.has(key));
  const known = {
    name: 'Values',
    defaults: { ...defaults, ...Object.fromEntries([...subcharts.keys()].map((key) => [key, {}])) },
    schema: mapIn(files, 'values.schema.json'),
  };
  return [
    ...inMap(Object.fromEntries(own), known, path, code),
    ...[...subcharts].flatMap(([key, inner]) =>
      inner ? inChart(inner, values[key], [...path, key], code, defaults[key]) : [],
    ),
  ];
}

function inMap(values: Content, known: Known, path: string[], code: string): UnknownValue[] {
  const { defaults, schema } = known;
  const names = [...new Set([...Object.keys(defaults), ...Object.keys(schema.properties ?? {})])];
  if (isFreeForm(known, names, code)) return [];
  return Object.entries(values).flatMap(([key, value]) => {
    if (!names.includes(key)) {
      if (value === null || isRead(key, known, code)) return [];
      const whole = spelled([...path, key]);
      return { path: whole, message: `The chart does not know the value ${whole}${didYouMean(key, names) || '.'}` };
    }
    const inner = {
      name: key,
      defaults: isMap(defaults[key]) ? defaults[key] : {},
      schema: schema.properties?.[key] ?? {},
    };
    return isMap(value) ? inMap(value, inner, [...path, key], code) : [];
  });
}

function isFreeForm({ name, schema }: Known, names: string[], code: string): boolean {
  if (names.length === 0 || isMap(schema.additionalProperties) || schema.patternProperties || schema.$ref) return true;
  const isMost = (before: string): boolean =>
    names.filter((each) => mentions(code, before, each)).length >= names.length / 2;
  // A large map is not free-form if templates name most of its keys, even if one template uses it whole.
  if (names.length >= MANY_KEYS && isMost(`${escaped(name)}\\.`)) return false;
  const whole = String.raw`\.${escaped(name)}\b(?![.\w])`;
  const uses = [`${WHOLE_MAP_FUNCTIONS}[^\n]*${whole}`, String.raw`${whole}[^\n]*\|[^\n]*${WHOLE_MAP_FUNCTIONS}`];
  // Many charts hand all of their values to a helper, and still name each one that they read.
  if (
    name !== 'Values' &&
    [...uses, String.raw`with [^\n]*${whole}.*\n(?:.*\n)?.*(?:${WHOLE_MAP_FUNCTIONS}.* \.(?!\w)| \. \| to)`].some(
      (use) => new RegExp(use).test(code),
    )
  )
    return true;
  return !isMost('[."]');
}

/** Whether a template may read the key. If one puts the map in a variable or the dot, any mention of the key counts. */
function isRead(key: string, { name }: Known, code: string): boolean {
  if (mentions(code, `${escaped(name)}(?:\\)?\\.| ")`, key)) return true;
  if (name === 'Values') return mentions(code, '(?:"|condition: *)', key);
  const isHeld = new RegExp(
    String.raw`(?:with|=|include|template|dig|index|get|hasKey)\s[^\n]*\.${escaped(name)}\b(?![.\w])`,
  ).test(code);
  return isHeld && mentions(code, '[."]', key);
}

function mentions(code: string, before: string, key: string): boolean {
  return new RegExp(String.raw`${before}${escaped(key)}(?!\w)`).test(code);
}

/** Returns each subchart's files by the key of its values. They are undefined if the archive lacks the subchart. */
function subchartsOf(files: ChartFiles): Map<string, ChartFiles | undefined> {
  const folders = [...files.keys()].flatMap((path) => /^(charts\/[^/]+\/)Chart\.yaml$/.exec(path)?.[1] ?? []);
  const filesOf = (folder: string): ChartFiles =>
    new Map(
      [...files].flatMap(([path, content]) => (path.startsWith(folder) ? [[path.slice(folder.length), content]] : [])),
    );
  const byName = new Map(folders.map(filesOf).map((inner) => [String(mapIn(inner, 'Chart.yaml').name), inner]));
  const declared = ['Chart.yaml', 'requirements.yaml']
    .flatMap((file) => mapIn(files, file).dependencies ?? [])
    .filter(isMap);
  const aliases = declared.map(({ name, alias }) => [String(alias ?? name), byName.get(String(name))] as const);
  return new Map([...byName, ...aliases]);
}

function mapIn(files: ChartFiles, path: string): Content {
  const bytes = files.get(path);
  const content = bytes && readYaml(decodeText(bytes));
  return isMap(content) ? content : {};
}

function escaped(text: string): string {
  return text.replace(/[^\w]/g, (sign) => `\\u${sign.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
