/** A fixed number of slots, given out in the order in which they were asked for. */
export class Slots {
  readonly #size: number;
  readonly #wake: (key: string) => void;
  readonly #holders = new Set<string>();
  readonly #line = new Set<string>();

  /** `wake` is called for a waiting key when its turn has come. */
  constructor(size: number, wake: (key: string) => void) {
    this.#size = size;
    this.#wake = wake;
  }

  /** Whether the key may take a slot now. A holder that wants another goes to the back of the line. */
  isFreeFor(key: string): boolean {
    const free = this.#size - this.#holders.size + Number(this.#holders.has(key));
    return this.#line.has(key) ? this.#front().includes(key) : this.#line.size < free;
  }

  get isIdle(): boolean {
    return this.#holders.size + this.#line.size === 0;
  }

  get hasLine(): boolean {
    return this.#line.size > 0;
  }

  /** Takes a slot even if none is free: work that is already under way has to be counted. */
  hold(key: string): void {
    this.#line.delete(key);
    this.#holders.add(key);
  }

  wait(key: string): void {
    this.#line.add(key);
    this.#holders.delete(key);
    for (const next of this.#front()) this.#wake(next);
  }

  leave(key: string): void {
    if (this.#holders.delete(key) || this.#line.delete(key)) for (const next of this.#front()) this.#wake(next);
  }

  #front(): string[] {
    const front: string[] = [];
    for (const key of this.#line) {
      if (front.length + this.#holders.size >= this.#size) break;
      front.push(key);
    }
    return front;
  }
}
