/** A HelmChart that is being built from another tool's object, with its warnings and losses. */
import { Document, isMap, isNode, isScalar, Pair, Scalar, YAMLMap, YAMLSeq, type Node } from 'yaml';
import { API_VERSION } from '../../api/names.js';
import type { Field } from '../input/field.js';
import { styleOf, written } from '../output/yaml.js';
import { hasNull, takeNulls } from './nulls.js';

export interface Remark {
  /** A `Loss` is behaviour of the original that the HelmChart lacks. */
  kind: 'Loss' | 'Warning';
  place: string;
  text: string;
}

/** Matches the labels and annotations that a tool keeps for itself. */
const BOOKKEEPING =
  /^(kubectl\.kubernetes\.io\/|(kustomize\.toolkit|helm\.toolkit)\.fluxcd\.io\/name(space)?$|reconcile\.fluxcd\.io\/|argocd\.argoproj\.io\/(tracking-id|refresh|instance)$|meta\.helm\.sh\/|[\w.]*cattle\.io\/)/;

export function loss(field: Field, why: string): Remark {
  return { kind: 'Loss', place: field.place, text: `${field.skip().path}: ${why}` };
}

/** Returns the lines of a remark's comment, each without its `#`. */
export function commentLinesOf({ kind, text }: Omit<Remark, 'place'>): string[] {
  const lines = `${kind === 'Loss' ? 'Not ported' : 'Warning'}: ${text}`.split(/[\n\r\u0085\u2028\u2029]/);
  return lines.map((line) => ` ${line}`);
}

export class Draft {
  readonly remarks: Remark[] = [];
  /** The HelmChart's kind, namespace and name. */
  readonly identity: string;
  readonly #from: Field;
  readonly #head: object;
  readonly #spec = new YAMLMap();

  constructor(from: Field, { kind = 'HelmChart', name = from.get('metadata.name').text() } = {}) {
    const own = (key: string): object | undefined => {
      const entries = from.get(`metadata.${key}`).entries();
      // With this label, a parent Application would consider the HelmChart its own, and prune it.
      const isTracking = (name: string): boolean =>
        name === 'app.kubernetes.io/instance' && from.get('kind').peek() === 'Application';
      const kept = entries.filter(([name]) => !BOOKKEEPING.test(name) && !isTracking(name));
      return kept.length > 0 ? Object.fromEntries(kept.map(([name, field]) => [name, field.take()])) : undefined;
    };
    const namespace = from.get('metadata.namespace').text();
    const metadata = { name, namespace, labels: own('labels'), annotations: own('annotations') };
    this.identity = [kind, namespace, name].join('/');
    this.#from = from;
    this.#head = { apiVersion: API_VERSION, kind, metadata };
  }

  get place(): string {
    return this.#from.place;
  }

  /** Sets a field of the spec, unless the value is undefined or an empty list. It gets the comments of `from`. */
  set(key: string, value: unknown, from?: Field): void {
    if (value === undefined || (Array.isArray(value) && value.length === 0)) return;
    const { above, beside } = from?.takeComments() ?? {};
    const node = nodeOf(value);
    const isOneLine = isScalar(node) && !String(node.value).includes('\n');
    if (beside && isOneLine) node.comment = beside;
    const commentBefore = [above, !isOneLine && beside].filter(Boolean).join('\n');
    this.#spec.add(new Pair(Object.assign(nodeOf(key), { commentBefore }), node), true);
  }

  copy(key: string, from: Field): void {
    this.set(key, from.take(), from);
  }

  /**
   * Copies the values. Their nulls, which `kubectl apply` would drop, are written as text. The rest stays YAML, where
   * patches and image automation can reach it.
   */
  copyValues(from: Field): void {
    const asWritten = from.take();
    const splits = !!asWritten && hasNull(asWritten) && !this.has('valuesContent');
    const values = splits ? from.take({ isInlined: true }) : asWritten;
    const nulls = splits && isMap(values) && takeNulls(values);
    if (!isMap(values) || values.items.length > 0) this.set('values', values, from);
    if (!nulls) return;
    const text = written(Object.assign(new Document(null, { schema: 'failsafe' }), { contents: nulls }));
    this.set('valuesContent', Object.assign(new Scalar(text), { type: Scalar.BLOCK_LITERAL }), from);
  }

  has(key: string): boolean {
    return this.#spec.has(key);
  }

  /** The text of a field that has been set. */
  textOf(...path: string[]): string {
    const node = this.#spec.getIn(path, true);
    return isScalar(node) ? String(node.value) : '';
  }

  lose(field: Field, why: string): void {
    this.remarks.push(loss(field, why));
  }

  warn(text: string, { place } = this.#from): void {
    this.remarks.push({ kind: 'Warning', place, text });
  }

  /** Reports each unread part of a field as a loss. `prefix` names the field's object, if that is another one. */
  loseUnread(field: Field, prefix = ''): void {
    for (const left of field.unread()) {
      const { text, ...remark } = loss(left, 'a HelmChart has nothing like it');
      this.remarks.push({ ...remark, text: prefix + text });
    }
  }

  toString(): string {
    const document = new Document(null, { schema: 'failsafe' });
    // A comment that gives editors a schema is dropped, because it names the original's kind.
    const comments = this.#from.commentsLeft().flatMap((comment) => comment.split('\n'));
    const lines = [
      ...comments.filter((line) => !line.includes('yaml-language-server:')),
      ...this.remarks.flatMap(commentLinesOf),
    ];
    const contents = Object.assign(nodeOf({ ...this.#head, spec: this.#spec }), { commentBefore: lines.join('\n') });
    return written(Object.assign(document, { contents }));
  }
}

/** In the failsafe schema, every scalar is text, and only its quotes tell its type. */
function nodeOf(value: unknown, isKey = false): Node {
  if (isNode(value)) return value;
  if (Array.isArray(value)) return Object.assign(new YAMLSeq(), { items: value.map((item) => nodeOf(item)) });
  if (typeof value === 'object' && value !== null) {
    const entries = Object.entries(value).filter(([, inner]) => inner !== undefined);
    return Object.assign(new YAMLMap(), {
      items: entries.map(([key, inner]) => new Pair(nodeOf(key, true), nodeOf(inner))),
    });
  }
  const type = typeof value === 'string' ? styleOf(value, isKey) : Scalar.PLAIN;
  return Object.assign(new Scalar(String(value)), { type });
}
