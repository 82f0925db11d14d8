/** Which files and folders of the input each kustomization includes, without running Kustomize. */
import { dirname, join, resolve } from 'node:path';
import type { InputObject } from '../../input/objects.js';
import { at, besides, entriesOf, isFluxKustomization, isKustomization, patchFilesOf, textAt } from './kustomization.js';

/** A file, a folder or a Flux Kustomization. */
export interface TreeNode {
  /** The objects in a file. */
  objects: InputObject[];
  /** What says how to build it: a folder's kustomization.yaml, or the Flux Kustomization itself. */
  kustomization?: InputObject;
  includes: TreeNode[];
  includedBy: TreeNode[];
  /** The resources, components and configurations that it lists and the input lacks. */
  outside: string[];
}

/** A number whose bits each say something about a node. */
export type Flags = Map<TreeNode, number>;

export class SourceTree {
  readonly nodes: TreeNode[] = [];
  readonly #files = new Map<string, TreeNode>();
  readonly #folders = new Map<string, TreeNode>();
  readonly #patchFiles = new Set<string>();

  /** `files` has every file of the input, also those that hold none of `objects`. */
  constructor(files: Iterable<string>, objects: InputObject[]) {
    for (const file of files) this.#addFile(resolve(file));
    for (const object of objects) {
      this.file(object.file)?.objects.push(object);
      const folder = isKustomization(object) && this.#folders.get(besides(object, '.'));
      if (folder) folder.kustomization = object;
    }
    for (const folder of this.#folders.values()) this.#linkListed(folder);
    for (const object of objects) if (isFluxKustomization(object.content)) this.#addFluxKustomization(object);
  }

  file(path: string): TreeNode | undefined {
    return this.#files.get(resolve(path));
  }

  isPatch({ file }: InputObject): boolean {
    return this.#patchFiles.size > 0 && this.#patchFiles.has(resolve(file));
  }

  /** Gives each node its own flags, and those of every node from which `next` leads to it. */
  spread(flagsOf: (node: TreeNode) => number, next: (node: TreeNode) => TreeNode[]): Flags {
    const flags: Flags = new Map(this.nodes.map((node) => [node, flagsOf(node)]));
    // A node is queued again only when it gains a flag, so a cycle ends and the time is linear.
    const queue = [...this.nodes];
    for (const node of queue) {
      for (const other of next(node)) {
        const merged = (flags.get(other) ?? 0) | (flags.get(node) ?? 0);
        if (merged !== flags.get(other)) queue.push(other);
        flags.set(other, merged);
      }
    }
    return flags;
  }

  #addNode(): TreeNode {
    const node = { objects: [], includes: [], includedBy: [], outside: [] };
    this.nodes.push(node);
    return node;
  }

  /** A folder starts out with all that is in it, which is what Flux applies where there is no kustomization.yaml. */
  #addFile(path: string): void {
    if (this.#files.has(path)) return;
    let child = this.#addNode();
    this.#files.set(path, child);
    for (let below = path; below !== dirname(below); below = dirname(below)) {
      const known = this.#folders.get(dirname(below));
      const folder = known ?? this.#addNode();
      folder.includes.push(child);
      if (known) return;
      this.#folders.set(dirname(below), (child = folder));
    }
  }

  #linkListed(folder: TreeNode): void {
    const { kustomization } = folder;
    if (!kustomization) return;
    folder.includes = [];
    for (const { value } of entriesOf(kustomization.content, ['resources', 'bases', 'components', 'configurations']))
      if (typeof value === 'string') this.#include(folder, besides(kustomization, value));
    for (const path of patchFilesOf(kustomization)) {
      this.#patchFiles.add(path);
      if (this.#files.has(path)) this.#include(folder, path);
    }
  }

  #include(parent: TreeNode, path: string): void {
    const folder = this.#folders.get(path);
    const child = folder?.kustomization ? folder : this.#files.get(path);
    if (!child) return void parent.outside.push(path);
    parent.includes.push(child);
    child.includedBy.push(parent);
  }

  #addFluxKustomization(object: InputObject): void {
    const node = Object.assign(this.#addNode(), { kustomization: object });
    const written = textAt(object.content, 'spec', 'path') ?? '.';
    const path = this.#folderAbove(object.file, written);
    const folder = path && this.#folders.get(path);
    if (!path || !folder) return void node.outside.push(written);
    node.includes.push(folder);
    // Flux builds a plain folder from all that is in it, so from here on it counts as including that.
    const reached = folder.includedBy.push(node) === 1 ? [folder] : [];
    for (const each of reached) {
      if (each.kustomization) continue;
      for (const child of each.includes) if (child.includedBy.push(each) === 1) reached.push(child);
    }
    for (const { value } of entriesOf(at(object.content, 'spec'), ['components']))
      if (typeof value === 'string') this.#include(node, resolve(path, value));
  }

  /** The path starts at the top of a repository, which is some folder above the file. `.` would fit any repository. */
  #folderAbove(file: string, path: string): string | undefined {
    if (resolve('/', path) === resolve('/')) return undefined;
    for (let below = resolve(file); below !== dirname(below); below = dirname(below)) {
      const candidate = resolve(join(dirname(below), path));
      if (this.#folders.has(candidate)) return candidate;
    }
    return undefined;
  }
}
