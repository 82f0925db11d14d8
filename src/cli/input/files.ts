/** The YAML documents in the files, folders or standard input that `-f` names. */
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';

const MAX_FILE_BYTES = 32 * 2 ** 20;
const MANIFEST = /\.(ya?ml|json)$/i;
const SEPARATOR = /^---(?=\s|$)/;
export const STDIN = '(stdin)';

export interface Text {
  file: string;
  /** Of its first line in the file, from 1. */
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
      const bytes = path === '-' ? await buffer(process.stdin) : readWithinLimit(path);
      for (const document of documentsIn(file, textOf(bytes))) input.documents.push(document);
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

/** A link to a folder is not followed, since it could lead in a circle. */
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

function readWithinLimit(path: string): Buffer {
  if (statSync(path).size > MAX_FILE_BYTES) throw new Error(`it is over the limit of ${MAX_FILE_BYTES} bytes`);
  return readFileSync(path);
}

/** kubectl also reads UTF-16 that has a byte order mark, as PowerShell writes it. */
function textOf(bytes: Buffer): string {
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)];
  return new TextDecoder(encoding).decode(bytes).replace(/\r\n?/g, '\n');
}

/** Split as kubectl does, so that one broken document costs no other. Comments above a `---` go with what follows. */
export function documentsIn(file: string, text: string): Text[] {
  const documents: Text[] = [];
  let [start, lines] = [1, [] as string[]];
  const end = (next: number): void => {
    if (lines.every((line) => /^\s*(#|%|$)/.test(line))) return;
    documents.push({ file, line: start, text: `${lines.join('\n')}\n` });
    [start, lines] = [next, []];
  };
  for (const [index, line] of text.replace(/\n$/, '').split('\n').entries()) {
    if (SEPARATOR.test(line)) end(index + 1);
    lines.push(line.replace(SEPARATOR, '').replace(/^%YAML .*/, ''));
  }
  end(0);
  return documents;
}
