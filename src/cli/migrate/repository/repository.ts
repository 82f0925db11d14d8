/** The files of a Git work tree. All of it is read, since an overlay anywhere may patch a release inside PATH. */
import { isUtf8 } from 'node:buffer';
import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, posix, relative, sep } from 'node:path';
import { decodeText } from '../../../text/decode.js';
import { listFiles, workTreeOf } from './git.js';
import { listAt, manifestsIn, type Manifest } from './manifest.js';

const MAX_FILE_BYTES = 16 * 2 ** 20;
const MANIFEST = /\.(ya?ml|json)$/i;
const KUSTOMIZATIONS = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];
const MENTIONS_FLUX = /fluxcd\.|HelmRelease|Repository|helm-runner|default-service-account/;

/** The lists in which a kustomization names its files and folders of resources. */
export const RESOURCE_LISTS = ['resources', 'bases'];

export interface File {
  manifests: Manifest[];
  hasByteOrderMark: boolean;
  hasCrlf: boolean;
  isUtf8: boolean;
}

export class Repository {
  readonly top: string;
  /** Each folder's files and folders, as paths from the top, which is `.`. */
  readonly folders = new Map<string, Set<string>>();
  /** The documents of the files that have to do with Flux. */
  readonly manifests: Manifest[] = [];
  /** The files that cannot be read, each with the cause. */
  readonly unread = new Map<string, string>();
  /** The files that a link leads to. */
  readonly linked = new Set<string>();
  readonly #path: string;
  readonly #listed: Set<string>;
  readonly #files = new Map<string, File>();

  constructor(path: string, onFile: (done: number, total: number) => void) {
    if (!existsSync(path)) throw new Error(`there is no file or folder ${path}`);
    const real = realpathSync(path);
    this.top = realpathSync(workTreeOf(statSync(real).isDirectory() ? real : dirname(real)));
    this.#path = this.#fromTop(real);
    const files = listFiles(this.top);
    this.#listed = new Set(files);
    for (const file of files) {
      for (let child = file; child !== '.'; child = posix.dirname(child))
        this.folders.set(
          posix.dirname(child),
          (this.folders.get(posix.dirname(child)) ?? new Set<string>()).add(child),
        );
    }
    const resources = this.#listedResources();
    for (const [index, file] of files.entries()) {
      onFile(index, files.length);
      const target = MANIFEST.test(file) || resources.has(file) ? this.resolve('.', file) : undefined;
      if (target && target !== file) this.linked.add(target);
      if (target === file) for (const manifest of this.#load(file, MENTIONS_FLUX)) this.manifests.push(manifest);
    }
  }

  /** Resolves a path and its links. Returns nothing if that leads out of the repository, or to an ignored file. */
  resolve(folder: string, path: string): string | undefined {
    const whole = join(this.top, folder, path);
    const target = existsSync(whole) ? this.#fromTop(realpathSync(whole)) : '';
    return this.#listed.has(target) || this.folders.has(target) ? target : undefined;
  }

  kustomizationIn(folder: string): string | undefined {
    const name = KUSTOMIZATIONS.find((each) => this.#listed.has(posix.join(folder, each)));
    return name && this.resolve(folder, name);
  }

  /** Returns a file's documents, whatever it is about. */
  read(file: string): Manifest[] {
    return this.#files.get(file)?.manifests ?? this.#load(file, /^/);
  }

  /** Returns a file if it has been read, as those that have to do with Flux have. */
  file(file: string): File | undefined {
    return this.#files.get(file);
  }

  isInPath(file: string): boolean {
    return this.#path === '.' || file === this.#path || file.startsWith(`${this.#path}/`);
  }

  whyNotWritable(file: string): string | undefined {
    if (!this.isInPath(file)) return `${file} is outside the path that -f names`;
    if (this.#files.get(file)?.isUtf8 === false) return `${file} is not in UTF-8`;
    if (this.#isTemplate(file)) return `${file} is a template of a Helm chart`;
    return /\.json$/i.test(file) ? `${file} is JSON` : undefined;
  }

  /** Kustomize reads a file that is listed, whatever its name ends in. */
  #listedResources(): Set<string> {
    const paths = [...this.folders.keys()].flatMap((folder) => {
      const file = this.kustomizationIn(folder);
      return (file ? this.read(file) : [])
        .flatMap(({ content }) => RESOURCE_LISTS.flatMap((key) => listAt(content, key)))
        .map(String)
        .filter((entry) => !MANIFEST.test(entry))
        .flatMap((entry) => [posix.join(folder, entry), this.resolve(folder, entry) ?? []].flat());
    });
    return new Set(paths);
  }

  #isTemplate(file: string): boolean {
    const folders = [...file.matchAll(/(?<=^|\/)templates\//g)].map(({ index }) => file.slice(0, index));
    return folders.some((folder) => this.#listed.has(`${folder}Chart.yaml`));
  }

  #fromTop(path: string): string {
    return relative(this.top, path).split(sep).join('/') || '.';
  }

  #load(file: string, wanted: RegExp): Manifest[] {
    try {
      const stats = statSync(join(this.top, file));
      if (!stats.isFile()) return [];
      if (stats.size > MAX_FILE_BYTES) throw new Error(`it is over the limit of ${MAX_FILE_BYTES} bytes`);
      const bytes = readFileSync(join(this.top, file));
      const text = decodeText(bytes);
      if (!wanted.test(text)) return [];
      const manifests = this.#files.get(file)?.manifests ?? manifestsIn(file, text.replaceAll('\r\n', '\n'));
      const hasByteOrderMark = bytes.toString('utf8', 0, 3) === '\ufeff';
      this.#files.set(file, { manifests, hasByteOrderMark, hasCrlf: text.includes('\r\n'), isUtf8: isUtf8(bytes) });
      return manifests;
    } catch (error) {
      this.unread.set(file, (error as Error).message);
      return [];
    }
  }
}
