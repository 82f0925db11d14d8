/** Edits a YAML document, or a patch that it holds as text, and keeps its comments and its style of lists. */
import {
  isCollection,
  isNode,
  isMap,
  isScalar,
  isSeq,
  parseDocument,
  Scalar,
  visit,
  YAMLSeq,
  type Document,
  type Node,
} from 'yaml';
import type { Path } from '../../../job/validation/field.js';
import { written } from '../../output/yaml.js';
import { manifestsIn } from './manifest.js';

export interface ListEdit {
  /** The path of a list. A step into a patch that is text goes on with the index of one of its documents. */
  path: Path;
  /** Returns what takes the place of an item. */
  replace?: (item: Node, index: number) => Node[];
  /** The YAML of each item to add at the end. */
  append?: string[];
}

/** Applies the edits. Each path and index is that of the original text. Throws if the text is not YAML. */
export function edited(text: string, edits: ListEdit[]): string {
  const document = parsed(text);
  for (const { path } of edits) unshare(document, path);
  const originals = new Map<unknown, Node[]>();
  // An edit may shift the items of its list, so those inside the items go first.
  for (const edit of edits.toSorted((a, b) => b.path.length - a.path.length)) apply(document, edit, originals);
  const indentSeq = !/^( *)[\w-]+:\n(?: *#.*\n)*\1- /m.test(text);
  return document.toString({ lineWidth: 0, indentSeq, flowCollectionPadding: /[[{] \S/.test(text) });
}

/** Writes out the aliases of a list and of its parts, so that an edit reaches one place and removes no anchor in use. */
function unshare(document: Document, path: Path): void {
  const list: unknown = document.getIn(path, true);
  if (!isNode(list)) return;
  const parts = new Set<unknown>();
  visit(list, { Node: (_, node) => void parts.add(node) });
  visit(document, {
    Alias: (_, alias) => {
      const source = alias.resolve(document);
      if (!source || !(parts.has(source) || alias === list)) return undefined;
      const copy = source.clone() as Node;
      visit(copy, { Value: (_key, node) => void (node.anchor = undefined) });
      return copy;
    },
  });
}

function apply(document: Document, edit: ListEdit, originals: Map<unknown, Node[]>): void {
  const { path, replace, append = [] } = edit;
  const depth = path.findIndex((_, index) => isScalar(document.getIn(path.slice(0, index), true)));
  if (depth > 0) return applyInText(document.getIn(path.slice(0, depth), true) as Scalar, edit, depth);
  if (!isSeq(document.getIn(path, true))) document.setIn(path, new YAMLSeq());
  const list = document.getIn(path, true) as YAMLSeq<Node>;
  if (!originals.has(list)) originals.set(list, list.items);
  const indexes = new Map(originals.get(list)?.map((item, index) => [item, index]));
  const kept = list.items.flatMap((item) => {
    const index = indexes.get(item);
    return replace && index !== undefined ? replace(item, index) : item;
  });
  list.items = [...kept, ...append.map(nodeFrom)];
  if (list.items.some(isCollection) && indexes.size === 0) list.flow = false;
}

function applyInText(scalar: Scalar, edit: ListEdit, depth: number): void {
  const [position, ...path] = edit.path.slice(depth);
  const parts = manifestsIn('', String(scalar.value)).map(
    ({ separator, text }, index) => separator + (index === position ? edited(text, [{ ...edit, path }]) : text),
  );
  Object.assign(scalar, { value: parts.join(''), type: Scalar.BLOCK_LITERAL });
}

/** In the failsafe schema every scalar is text, so it is written back as it was. */
function parsed(text: string): Document {
  const document = parseDocument(text, { schema: 'failsafe', uniqueKeys: false, logLevel: 'silent' });
  const [error] = document.errors;
  if (error) throw new Error(`line ${error.linePos?.[0].line ?? 1} of the document is not YAML (${error.code})`);
  return document;
}

export function nodeFrom(text: string): Node {
  const { contents, commentBefore } = parsed(text);
  const first = isMap(contents) ? (contents.items[0]?.key as Node | undefined) : undefined;
  const above = [commentBefore, contents?.commentBefore, first?.commentBefore].filter(Boolean).join('\n');
  if (first) first.commentBefore = undefined;
  return Object.assign(contents ?? new Scalar(''), { commentBefore: above || undefined });
}

export function textOf(node: Node): string {
  return written(Object.assign(parsed(''), { contents: node }));
}

export function literal(text: string): Scalar {
  return Object.assign(new Scalar(text), { type: Scalar.BLOCK_LITERAL });
}
