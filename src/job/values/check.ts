/** Finds mistakes in a values text before a Job is spent on it. Helm reads YAML its own way, and has the last word. */
import {
  Composer,
  isCollection,
  isMap,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  Parser,
  visit,
  type CST,
  type Document,
  type ErrorCode,
  type Node,
} from 'yaml';
import { refusalOf } from '../../api/syntax/yaml.js';
import type { Field } from '../validation/field.js';
import { InvalidInput, MAX_NESTING, problemAt, tooDeep, type Problem } from '../validation/invalid.js';

/** Where the parser's own words would not help. */
const HINTS: Partial<Record<ErrorCode, string>> = {
  BLOCK_AS_IMPLICIT_KEY: 'a value cannot hold ": " unless it is in quotes, and keys of one map must line up',
  TAB_AS_INDENT: 'a tab cannot indent a line',
};
const MAX_DOTTED_KEYS = 3;
/** Each costs time and memory that all charts share, so the rest of a longer text is left to Helm. */
const MAX_LEXEMES = 50_000;

/** Throws if Helm would certainly refuse the text. Returns what Helm would take but the user cannot have meant. */
export function checkValues(field: Field, written: string): Problem[] {
  // Helm also reads UTF-16, which is one long word here.
  if (written.includes('\0')) return [];
  // Helm takes these for line breaks too.
  const text = written.replace(/\r(?!\n)|[\u0085\u2028\u2029]/g, '\n');
  const lines = new LineCounter();
  const { found, isWhole } = tokensIn(field, text, lines);
  // The check for duplicate keys takes quadratic time, and Helm accepts them.
  const documents = [...new Composer({ uniqueKeys: false }).compose(found)];
  const [error] = documents.flatMap(({ errors }) => errors);
  // The `yaml` package is stricter than Helm, so the other parser has to agree. Only that one minds a missing anchor.
  const refusal = isWhole && (error || text.includes('*')) ? refusalOf(text) : undefined;
  const hint = error && HINTS[error.code];
  if (refusal || error?.code === 'BLOCK_AS_IMPLICIT_KEY') {
    // That error starts at the value that turned out to be a key. The mistake is at its colon, which may be lines later.
    const colon = error && error.pos[0] + Math.max(text.slice(error.pos[0]).search(/:(\s|$)/), 0);
    const last = text.trimEnd().split('\n').length;
    const line = hint && colon !== undefined ? lines.linePos(colon).line : Math.min(refusal?.line ?? 1, last);
    throw new InvalidInput('InvalidValues', field, `line ${line} is not YAML: ${hint ?? refusal?.cause}`, { line });
  }
  const [misfit] = error ? [] : documents.flatMap(misfitsIn);
  if (misfit) {
    const { line } = lines.linePos(misfit.offset);
    throw new InvalidInput('InvalidValues', field, `line ${line} is not YAML that Helm reads: ${misfit.cause}`, {
      line,
    });
  }
  if (!error && documents.some(isOtherThanMap))
    throw new InvalidInput('InvalidValues', field, 'must be a map of values, such as "replicaCount: 2"');
  return documents.flatMap(dottedKeys).map((key) => {
    const nested = key.split('.').reduceRight((inner, step) => `{${step}: ${inner}}`, '...');
    const cause = `Helm reads "${key}" as one key, not as a path. The nested form is ${nested.slice(1, -1)}`;
    return problemAt(field, 'DottedKey', cause);
  });
}

/** For any YAML text, before a parser that has no limit of its own reads it. */
export function checkNestingOf(field: Field, text: string): void {
  tokensIn(field, text, new LineCounter());
}

function tokensIn(field: Field, text: string, lines: LineCounter): { found: CST.Token[]; isWhole: boolean } {
  const parser = new Parser(lines.addNewLine);
  const found: CST.Token[] = [];
  lines.addNewLine(0);
  let count = 0;
  for (const lexeme of new Lexer().lex(text)) {
    if (++count > MAX_LEXEMES) return { found, isWhole: false };
    found.push(...parser.next(lexeme));
    // The stack also holds the document and the scalar being read.
    if (parser.stack.length > MAX_NESTING + 2) throw tooDeep(field);
  }
  return { found: [...found, ...parser.end()], isWhole: true };
}

/** What YAML allows, but JSON does not. Helm turns the one into the other. */
function misfitsIn(document: Document): { offset: number; cause: string }[] {
  const found: { offset: number; cause: string }[] = [];
  const note = (node: Node, cause: string): void => void found.push({ offset: node.range?.[0] ?? 0, cause });
  visit(document, {
    Pair(_, { key, value }) {
      if (isCollection(key)) note(key, 'a key cannot be a map or a list. Put a value like {{ this }} in quotes');
      if (isScalar(key) && key.value === null) note(key, 'a key cannot be null');
      if (isScalar(key) && key.type === 'PLAIN' && key.source === '<<' && isScalar(value))
        note(key, 'only a map can be merged');
    },
    Scalar(place, node) {
      if (place !== 'key' && /^[-+]?\.(inf|nan)$/i.test(node.source ?? '') && typeof node.value === 'number')
        note(node, 'a number must be finite');
    },
  });
  return found;
}

function isOtherThanMap({ contents }: Document): boolean {
  return isSeq(contents) || (isScalar(contents) && contents.value !== null);
}

/** Only at the top: further down, dotted keys are usual, as in annotations. */
function dottedKeys({ contents }: Document): string[] {
  const keys = isMap(contents) ? contents.items.map(({ key }) => (isScalar(key) ? key.value : undefined)) : [];
  return keys
    .filter((key): key is string => typeof key === 'string' && key.length < 200 && /^[\w-]+(\.[\w-]+)+$/.test(key))
    .slice(0, MAX_DOTTED_KEYS);
}
