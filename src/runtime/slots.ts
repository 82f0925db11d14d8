/**
 * A fixed number of slots, shared fairly among groups of keys. A free slot goes to the group that holds the fewest, or
 * that was served longest ago, and within a group to the key that asked first.
 */
export class Slots {
  readonly #size: number;
  readonly #wake: (key: string) => void;
  readonly #groupOf: (key: string) => string;
  readonly #holders = new Set<string>();
  /** The waiting keys of each group that has any. The group that was served last is at the end. */
  readonly #lines = new Map<string, Set<string>>();

  /** `wake` is called for a waiting key when its turn has come. */
  constructor(size: number, wake: (key: string) => void, groupOf: (key: string) => string = () => '') {
    this.#size = size;
    this.#wake = wake;
    this.#groupOf = groupOf;
  }

  get held(): number {
    return this.#holders.size;
  }

  get waiting(): number {
    return [...this.#lines.values()].reduce((sum, line) => sum + line.size, 0);
  }

  isHeldBy(key: string): boolean {
    return this.#holders.has(key);
  }

  /** Whether the key holds a slot, and no more are held than there are. `hold` ignores that limit. */
  isSecuredBy(key: string): boolean {
    return this.isHeldBy(key) && this.held <= this.#size;
  }

  /** Whether the key may take a slot now. A holder that wants another goes to the back of the line. */
  isFreeFor(key: string): boolean {
    return this.#front(key).includes(key);
  }

  /** Takes a slot even if none is free: work that is already under way has to be counted. */
  hold(key: string): void {
    if (this.#holders.has(key)) return;
    this.#leaveLine(key);
    this.#holders.add(key);
    this.#sendGroupBack(key);
    // That may have changed whose turn it is for the other free slots.
    this.#wakeFront();
  }

  wait(key: string): void {
    const group = this.#groupOf(key);
    this.#lines.set(group, (this.#lines.get(group) ?? new Set<string>()).add(key));
    this.#vacate(key);
    this.#wakeFront();
  }

  leave(key: string): void {
    if (this.#vacate(key) || this.#leaveLine(key)) this.#wakeFront();
  }

  #vacate(key: string): boolean {
    if (!this.#holders.delete(key)) return false;
    // Its group's line may have formed only after it took the slot.
    this.#sendGroupBack(key);
    return true;
  }

  #sendGroupBack(key: string): void {
    const group = this.#groupOf(key);
    const line = this.#lines.get(group);
    if (line && this.#lines.delete(group)) this.#lines.set(group, line);
  }

  #leaveLine(key: string): boolean {
    const group = this.#groupOf(key);
    const line = this.#lines.get(group);
    if (!line?.delete(key)) return false;
    if (line.size === 0) this.#lines.delete(group);
    return true;
  }

  #wakeFront(): void {
    for (const key of this.#front()) this.#wake(key);
  }

  /** Who would get the free slots, if `asker` were waiting too. */
  #front(asker?: string): string[] {
    const holders = [...this.#holders].filter((key) => key !== asker);
    const free = this.#size - holders.length;
    if (free <= 0) return [];

    const lines = new Map([...this.#lines].map(([group, line]) => [group, firstOf(line, free)]));
    if (asker !== undefined) {
      const group = this.#groupOf(asker);
      if (!this.#lines.get(group)?.has(asker)) lines.set(group, [...(lines.get(group) ?? []), asker]);
    }
    // A key's rank is how many slots its group would hold before it.
    return [...lines]
      .flatMap(([group, keys]) => {
        const held = holders.filter((key) => this.#groupOf(key) === group).length;
        return keys.map((key, index) => ({ key, rank: held + index }));
      })
      .sort((a, b) => a.rank - b.rank)
      .slice(0, free)
      .map(({ key }) => key);
  }
}

function firstOf(keys: Set<string>, count: number): string[] {
  const first: string[] = [];
  for (const key of keys) if (first.push(key) === count) break;
  return first;
}
