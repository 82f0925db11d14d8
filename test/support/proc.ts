import { readdirSync, readFileSync } from 'node:fs';

export const allPids = () => readdirSync('/proc').filter((name) => /^\d+$/.test(name));

export const readProc = (pid: string, file: string) => readFileSync(`/proc/${pid}/${file}`, 'utf8');

/** A process may end between two reads. */
export function unlessEnded<T>(look: () => T) {
  try {
    return look();
  } catch {
    return undefined;
  }
}
