/** Where an input is, both for a program and for a person. */

/** Map keys and list indexes. */
export type Path = (string | number)[];

export class Field {
  /** From the top of the HelmChart, or of its HelmChartConfig. */
  readonly path: Path;
  readonly isInConfig: boolean;
  readonly #name: string;

  constructor(path: Path, { name = spelled(path), isInConfig = false } = {}) {
    this.path = path;
    this.isInConfig = isInConfig;
    this.#name = name;
  }

  at(...steps: Path): Field {
    return new Field([...this.path, ...steps], { isInConfig: this.isInConfig });
  }

  /** The same place, under another name in messages. */
  called(name: string): Field {
    return new Field(this.path, { name, isInConfig: this.isInConfig });
  }

  toString(): string {
    return this.isInConfig ? `HelmChartConfig ${this.#name}` : this.#name;
  }
}

export const SPEC = new Field(['spec']);
export const CONFIG_SPEC = new Field(['spec'], { isInConfig: true });

export function spelled(path: Path): string {
  const spell = (step: string | number): string =>
    typeof step === 'string' && /^[\w-]+$/.test(step) ? `.${step}` : `[${JSON.stringify(step)}]`;
  return path.map(spell).join('').replace(/^\./, '');
}
