/** The changes that are planned for a repository. Nothing is written until all of them are known to be possible. */
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { commentLinesOf, type Remark } from '../../import/draft.js';
import { edited, type ListEdit } from './edit.js';
import { whyNotUndoable } from './git.js';
import type { Manifest } from './manifest.js';
import type { Repository } from './repository.js';

export class Changes {
  /** What to tell the user. */
  readonly remarks: Remark[] = [];
  readonly #repository: Repository;
  readonly #texts = new Map<Manifest, string>();
  readonly #edits = new Map<Manifest, ListEdit[]>();
  readonly #comments = new Map<Manifest, Set<string>>();
  readonly #created = new Map<string, string>();

  constructor(repository: Repository) {
    this.#repository = repository;
  }

  /** An empty text removes the document. */
  replace(manifest: Manifest, text: string): void {
    this.#texts.set(manifest, text);
  }

  edit(manifest: Manifest, edit: ListEdit): void {
    if (!this.#edits.get(manifest)?.push(edit)) this.#edits.set(manifest, [edit]);
  }

  create(file: string, text: string): void {
    this.#created.set(file, text);
  }

  /** Reports a loss, and writes it above the document unless it is there already. */
  lose(manifest: Manifest, text: string): void {
    this.remarks.push({ kind: 'Loss', place: `${manifest.file}:${manifest.line}`, text });
    const lines = commentLinesOf({ kind: 'Loss', text });
    const comment = lines.map((line) => `#${line}\n`).join('');
    if (manifest.text.includes(comment) || this.#repository.whyNotWritable(manifest.file)) return;
    this.#comments.set(manifest, (this.#comments.get(manifest) ?? new Set<string>()).add(comment));
  }

  isRemoved(manifest: Manifest): boolean {
    return this.#texts.get(manifest) === '';
  }

  /** Whether a file loses all its documents, and so is deleted. */
  isDeleted(file: string): boolean {
    const manifests = this.#repository.file(file)?.manifests ?? [];
    const isGone = (each: Manifest): boolean => this.isRemoved(each) || (each.content === undefined && !each.error);
    return manifests.some((each) => this.isRemoved(each)) && manifests.every(isGone);
  }

  /** Writes all the changes, or throws and writes none. Returns how many files were changed. */
  write(): number {
    const { top } = this.#repository;
    const files = new Set(
      [...this.#texts.keys(), ...this.#edits.keys(), ...this.#comments.keys()].map(({ file }) => file),
    );
    const refusals = [
      ...[...files, ...this.#created.keys()].flatMap((file) => this.#repository.whyNotWritable(file) ?? []),
      ...whyNotUndoable(top, [...files], [...this.#created.keys()]),
    ];
    if (refusals.length > 0)
      throw new Error(['nothing was written, because Git could not undo it:', ...refusals].join('\n'));
    const texts = [...files].map((file) => [file, this.isDeleted(file) ? undefined : this.#textOf(file)] as const);
    for (const [file, text] of [...texts, ...this.#created]) {
      if (text === undefined) rmSync(join(top, file));
      else writeFileSync(join(top, file), text);
    }
    return files.size + this.#created.size;
  }

  #textOf(path: string): string {
    const { manifests = [], hasCrlf, hasByteOrderMark } = this.#repository.file(path) ?? {};
    const parts = manifests
      .filter((manifest) => !this.isRemoved(manifest))
      .map((manifest) => {
        const edits = this.#edits.get(manifest);
        const text = this.#texts.get(manifest) ?? manifest.text;
        const above = manifest.separator + [...(this.#comments.get(manifest) ?? [])].join('');
        try {
          return above + (edits ? edited(text, edits) : text);
        } catch (error) {
          const cause = (error as Error).message;
          throw new Error(`nothing was written, because ${path} cannot be edited: ${cause}`, { cause: error });
        }
      });
    const [first] = manifests;
    if (first && this.isRemoved(first)) parts.unshift(licenceAbove(first));
    return (hasByteOrderMark ? '\ufeff' : '') + parts.join('').replaceAll('\n', hasCrlf ? '\r\n' : '\n');
  }
}

/** A licence at the top is about the whole file, where other comments go with their document. */
function licenceAbove({ text }: Manifest): string {
  const comments = /^(?:#.*\n|\n)*/.exec(text)?.[0] ?? '';
  return /copyright|SPDX-|licen[cs]e/i.test(comments) ? comments : '';
}
