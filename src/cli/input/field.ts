/**
 * A field of a manifest as it was written, with its line and comments, and with every scalar still a string.
 * Reads are recorded, so that `import` can report the fields that it has not converted.
 */
import { isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, Scalar, visit } from 'yaml';
import type { Document, Node, Pair } from 'yaml';
import { readYaml } from '../../api/syntax/yaml.js';
import type { Text } from './files.js';

const MAX_ALIASES = 10_000;
/** The parser that knows lines and comments takes some hundred times the memory of its text. */
export const MAX_FIELDS_LENGTH = 500_000;

interface Origin extends Text {
  document: Document;
  lines: LineCounter;
  /** The paths that have been read. */
  read: Set<string>;
  /** The comments that have been carried over. */
  carried: Set<string>;
}

export class Field {
  readonly path: string;
  readonly #origin: Origin;
  readonly #node: Node | undefined;
  /** The nodes that hold the comments above the field. The first one gives the field's line. */
  readonly #lead: Node[];

  private constructor(origin: Origin, path: string, node: unknown, lead: Node[]) {
    this.#origin = origin;
    this.path = path;
    this.#node = isAlias(node) ? node.resolve(origin.document) : isNode(node) ? node : undefined;
    this.#lead = lead;
  }

  /** The objects in a document, which may be a list of them. Throws if it is not YAML, unless `isLenient`. */
  static objectsIn(source: Text, { isLenient = false } = {}): Field[] {
    if (source.text.length > MAX_FIELDS_LENGTH)
      throw new Error(`it is over the limit of ${MAX_FIELDS_LENGTH} characters`);
    const lines = new LineCounter();
    const options = { schema: 'failsafe', uniqueKeys: false, lineCounter: lines, logLevel: 'silent' } as const;
    const document = parseDocument(source.text, options);
    const [error] = document.errors;
    if (error && !isLenient)
      throw new Error(`line ${source.line + (error.linePos?.[0].line ?? 1) - 1} is not YAML (${error.code})`);
    // This throws for aliases that multiply, or that have no anchor.
    if (!isLenient) document.toJS({ maxAliasCount: MAX_ALIASES });
    const rooted = (node: unknown): Field[] => {
      const object = new Field({ ...source, document, lines, read: new Set(), carried: new Set() }, '', node, []);
      const items = object.get('items').#node;
      return isSeq(items) ? items.items.flatMap(rooted) : [object];
    };
    return rooted(document.contents);
  }

  get file(): string {
    return this.#origin.file;
  }

  /** The field's `file:line`. A missing field has the line of its nearest parent. */
  get place(): string {
    return `${this.file}:${this.line}`;
  }

  get line(): number {
    const [offset = 0] = (this.#lead[0] ?? this.#node)?.range ?? [];
    return this.#origin.line + this.#origin.lines.linePos(offset).line - 1;
  }

  get exists(): boolean {
    return !!this.#node && !isNull(this.#node);
  }

  /** Whether the field is a block of text whose lines match the file's, starting on the next line. */
  get isBlock(): boolean {
    return isScalar(this.#node) && this.#node.type === Scalar.BLOCK_LITERAL;
  }

  /** `path` has dots between its keys. */
  get(path: string): Field {
    return path.split('.').reduce<Field>((field, key) => field.child(key), this);
  }

  child(key: string | number): Field {
    if (typeof key === 'number') return this.items()[key] ?? this.#missing(`${this.path}[${key}]`);
    return this.entries().findLast(([name]) => name === key)?.[1] ?? this.#missing(this.#pathOf(key));
  }

  /** Returns a map's entries, including those that `<<` merges in. */
  entries(): [string, Field][] {
    const map = this.#node;
    if (!isMap(map)) return [];
    const entryOf = ({ key, value }: Pair, index: number): [string, Field][] => {
      if (!isScalar(key)) return [];
      const name = String(key.value);
      // The comment above a first entry belongs to the map.
      const lead = [key, ...(index === 0 ? [map] : [])];
      if (name !== '<<') return [[name, new Field(this.#origin, this.#pathOf(name), value, lead)]];
      const merged = isSeq(value) ? value.items.toReversed() : [value];
      return merged.flatMap((each) => new Field(this.#origin, this.path, each, lead).entries());
    };
    const entries = map.items.map((pair, index) => ({ isMerge: String(pair.key) === '<<', of: entryOf(pair, index) }));
    return [...new Map(entries.sort((a, b) => Number(b.isMerge) - Number(a.isMerge)).flatMap(({ of }) => of))];
  }

  items(): Field[] {
    const items = isSeq(this.#node) ? this.#node.items : [];
    return items.map((item, index) => new Field(this.#origin, `${this.path}[${index}]`, item, []));
  }

  /** Returns the text without marking the field as read. */
  peek(): string | undefined {
    return this.exists && isScalar(this.#node) ? String(this.#node.value) : undefined;
  }

  text(): string | undefined {
    return this.#readIf(this.peek());
  }

  /** Reads a boolean. Any other value, such as `${VAR}`, stays unread. */
  flag(): boolean | undefined {
    const value = this.#typed();
    return this.#readIf(typeof value === 'boolean' ? value : undefined);
  }

  number(): number | undefined {
    const value = this.#typed();
    return this.#readIf(typeof value === 'number' ? value : undefined);
  }

  /** Marks the field and everything in it as read. */
  skip(): this {
    this.#origin.read.add(this.path);
    return this;
  }

  /** Reads the field, and returns a copy that has its comments and needs no outside anchor, or none if `isInlined`. */
  take({ isInlined = false } = {}): Node | undefined {
    if (!this.#node || !this.skip().exists) return undefined;
    for (const comment of commentsIn(this.#node)) this.#origin.carried.add(comment);
    return standalone(this.#node, this.#origin.document, isInlined);
  }

  /** Returns the comments above and beside the field, unless they have been carried over already. */
  takeComments(): { above?: string; beside?: string } {
    const { carried } = this.#origin;
    const scalar = isScalar(this.#node) ? this.#node : undefined;
    const fresh = (comments: (string | null | undefined)[]): string | undefined =>
      comments.filter((each): each is string => !!each && !carried.has(each) && !!carried.add(each)).join('\n') ||
      undefined;
    if (!this.#node) return {};
    return { above: fresh(this.#lead.map((node) => node.commentBefore)), beside: fresh([scalar?.comment]) };
  }

  commentsLeft(): string[] {
    const { document, carried } = this.#origin;
    const around = this.#node === document.contents ? [document.commentBefore, document.comment] : [];
    const all = [around[0], ...(this.#node ? commentsIn(this.#node) : []), around[1]];
    return all.filter((comment): comment is string => !!comment && !carried.has(comment));
  }

  /** Returns the outermost fields that are entirely unread. */
  unread(): Field[] {
    const { read } = this.#origin;
    if (!this.exists || read.has(this.path)) return [];
    if (isScalar(this.#node)) return [this];
    const children = [...this.entries().map(([, field]) => field), ...this.items()];
    const left = children.flatMap((child) => child.unread());
    const isUntouched = left.length > 1 && children.every((child) => left.includes(child));
    return isUntouched ? [this] : left;
  }

  #pathOf(key: string): string {
    return this.path ? `${this.path}.${key}` : key;
  }

  #missing(path: string): Field {
    return new Field(this.#origin, path, undefined, this.#lead.length > 0 || !this.#node ? this.#lead : [this.#node]);
  }

  #readIf<T>(value: T | undefined): T | undefined {
    if (value !== undefined) this.skip();
    return value;
  }

  #typed(): unknown {
    const isWord = isScalar(this.#node) && this.#node.type === Scalar.PLAIN && /^-?\w+$/.test(this.peek() ?? '');
    return isWord ? readYaml(this.peek() ?? '') : undefined;
  }
}

export function isNull(node: unknown): boolean {
  return isScalar(node) && node.type === Scalar.PLAIN && /^(~|null|Null|NULL)?$/.test(String(node.value));
}

function commentsIn(root: Node): string[] {
  const comments: (string | null | undefined)[] = [];
  visit(root, { Node: (_, node) => void comments.push(node.commentBefore, node.comment) });
  return comments.filter((comment): comment is string => !!comment);
}

/** Copies a node, and inlines each alias whose anchor is outside it. */
function standalone(root: Node, document: Document, isInlined = false): Node {
  const [inside, targets] = [new Set<Node>(), [] as (Node | undefined)[]];
  visit(root, {
    Value: (_, node) => void inside.add(node),
    Alias: (_, alias) => void targets.push(alias.resolve(document)),
  });
  const copy = root.clone() as Node;
  visit(copy, {
    Alias(_, { comment, commentBefore }) {
      const target = targets.shift();
      if (!target || (inside.has(target) && !isInlined)) return undefined;
      return Object.assign(standalone(target, document, true), { comment, commentBefore });
    },
    Value(_, node) {
      if (isInlined) delete node.anchor;
      // An empty null would otherwise be written as an empty string.
      if (isScalar(node) && isNull(node) && !node.value) node.value = 'null';
    },
  });
  return copy;
}
