/** A base image that exists only for amd64 is taken for arm64 too, and the build says nothing of it. */
import { t as list } from 'tar';

/** By the number in an ELF header. */
const MACHINES: Record<number, string> = { 0x3e: 'amd64', 0xb7: 'arm64' };
const ELF = '\x7fELF';

/** The programs in an image's exported files that are for another architecture, each with the one that it is for. */
export function foreignPrograms(file: string, architecture: string): string[] {
  const found: string[] = [];
  list({
    file,
    sync: true,
    filter: (path) => /^\/?(usr\/(local\/)?)?bin\//.test(path),
    onReadEntry: (entry) => {
      let head = Buffer.alloc(0);
      entry.on('data', (chunk) => void (head = head.length < 20 ? Buffer.concat([head, chunk.subarray(0, 20)]) : head));
      entry.on('end', () => {
        const machine = head.toString('latin1', 0, 4) === ELF && (MACHINES[head.readUInt16LE(18)] ?? 'another machine');
        if (machine && machine !== architecture) found.push(`/${entry.path.replace(/^\//, '')} is for ${machine}`);
      });
    },
  });
  return found;
}
