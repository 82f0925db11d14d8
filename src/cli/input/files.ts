/** The YAML documents in the files, folders or standard input that `-f` names. */
import { createReadStream, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { decodeText } from '../../text/decode.js';
import { itemsOf } from './lists.js';

const MAX_FILE_BYTES = 16 * 2 ** 20;
const MAX_DOCUMENTS = 50_000;
/** A List with more characters than this is split into its items. */
const LONG_DOCUMENT = 250_000;
const MANIFEST = /\.(ya?ml|json)$/i;
const SEPARATOR = /^---(?=\s|$)/;
export const STDIN = '(stdin)';

export interface Text {
  file: string;
  /** The line of the file on which the document starts, counted from 1. */
  line: number;
  text: string;
}

export interface Input {
  documents: Text[];
  /** The files that could not be read, each with the cause. */
  unread: { file: string; cause: string }[];
}

/** Throws if a path does not exist. A file that is named twice is read once. */
export async function readInput(paths: string[]): Promise<Input> {
  const input: Input = { documents: [], unread: [] };
  for (const path of new Set(paths.flatMap(filesAt))) {
    const file = path === '-' ? STDIN : path;
    try {
      const bytes = await buffer(withinLimit(path === '-' ? process.stdin : createReadStream(path)));
      const text = decodeText(bytes).replace(/\r\n?/g, '\n');
      for (const document of documentsIn(file, text)) input.documents.push(document);
    } catch (error) {
      input.unread.push({ file, cause: (error as Error).message });
    }
  }
  return input;
}

function filesAt(path: string): string[] {
  if (path === '-') return [path];
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new Error(`there is no file or folder ${path}`);
  return stats.isDirectory() ? filesIn(path) : [join(path)];
}

/** A link to a folder is not followed, because it could form a cycle. */
function filesIn(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => name !== '.git' && name !== 'node_modules')
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return filesIn(path);
      return MANIFEST.test(path) && statSync(path, { throwIfNoEntry: false })?.isFile() ? [path] : [];
    });
}

async function* withinLimit(stream: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let bytes = 0;
  for await (const chunk of stream) {
    if ((bytes += chunk.length) > MAX_FILE_BYTES) throw new Error(`it is over the limit of ${MAX_FILE_BYTES} bytes`);
    yield chunk;
  }
}

/** Splits a file as kubectl does, so that a broken document spoils no other. Comments above `---` go with the next. */
export function documentsIn(file: string, text: string): Text[] {
  const documents: Text[] = [];
  let [start, lines] = [1, [] as string[]];
  const end = (next: number): void => {
    if (lines.every((line) => /^\s*(#|%|$)/.test(line))) return;
    documents.push({ file, line: start, text: `${lines.join('\n')}\n` });
    [start, lines] = [next, []];
  };
  const separators = text.matchAll(/^---/gm);
  for (let count = 0; !separators.next().done;)
    if (++count > MAX_DOCUMENTS) throw new Error(`it is over the limit of ${MAX_DOCUMENTS} documents`);
  for (const [index, line] of text.replace(/\n$/, '').split('\n').entries()) {
    if (SEPARATOR.test(line)) end(index + 1);
    lines.push(line.replace(SEPARATOR, '').replace(/^%YAML .*/, ''));
  }
  end(0);
  return documents.flatMap((document) => (document.text.length > LONG_DOCUMENT ? itemsOf(document) : document));
}
