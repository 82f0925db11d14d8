/** Finds mistakes in a values text before a Job is spent on it. Helm reads YAML its own way, and has the last word. */
import {
  Composer,
  isMap,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  Parser,
  type CST,
  type Document,
  type ErrorCode,
} from 'yaml';
import { InvalidInput, MAX_NESTING, tooDeep, type Warning } from '../invalid.js';

/** The errors that Helm's parser is known to share. Our parser is stricter on others, so those are left to Helm. */
const SHARED_ERRORS: Partial<Record<ErrorCode, string>> = {
  BLOCK_AS_IMPLICIT_KEY: 'a value cannot hold ": " unless it is in quotes, and keys of one map must line up',
};
const MAX_DOTTED_KEYS = 3;
/** Each costs time and memory that all charts share, so the rest of a longer text is left to Helm. */
const MAX_LEXEMES = 50_000;

/** Throws if Helm would certainly refuse the text. Returns what Helm would take but the user cannot have meant. */
export function checkValues(field: string, written: string): Warning[] {
  // Helm takes these for line breaks too.
  const text = written.replace(/\r(?!\n)|[\u0085\u2028\u2029]/g, '\n');
  const lines = new LineCounter();
  // The check for duplicate keys takes quadratic time, and Helm accepts them.
  const [document] = new Composer({ uniqueKeys: false }).compose(tokens(field, text, lines));
  if (!document) return [];
  const [error] = document.errors;
  const cause = error && SHARED_ERRORS[error.code];
  if (error && cause) {
    // The error starts at the value that turned out to be a key. The mistake is at its colon, which may be lines later.
    const colon = error.pos[0] + Math.max(text.slice(error.pos[0]).search(/:(\s|$)/), 0);
    throw new InvalidInput('InvalidValues', field, `line ${lines.linePos(colon).line} is not YAML: ${cause}`);
  }
  // Helm also reads UTF-16, which is one long word here.
  if (!error && !text.includes('\0') && isOtherThanMap(document))
    throw new InvalidInput('InvalidValues', field, 'must be a map of values, such as "replicaCount: 2"');
  return dottedKeys(document).map((key) => {
    const nested = key.split('.').reduceRight((inner, step) => `{${step}: ${inner}}`, '...');
    const message = `${field}: Helm reads "${key}" as one key, not as a path. The nested form is ${nested.slice(1, -1)}`;
    return { reason: 'DottedKey', message };
  });
}

/** For any YAML text, before a parser that has no limit of its own reads it. */
export function checkNestingOf(field: string, text: string): void {
  Array.from(tokens(field, text, new LineCounter()));
}

function* tokens(field: string, text: string, lines: LineCounter): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  let count = 0;
  for (const lexeme of new Lexer().lex(text)) {
    if (++count > MAX_LEXEMES) return;
    yield* parser.next(lexeme);
    // The stack also holds the document and the scalar being read.
    if (parser.stack.length > MAX_NESTING + 2) throw tooDeep(field);
  }
  yield* parser.end();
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
