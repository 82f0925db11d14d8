import { distance } from 'fastest-levenshtein';

/** Returns a suggestion to append to a message about an unknown name, if a known name is similar. */
export function didYouMean(name: string, known: string[]): string {
  const word = name.toLowerCase();
  const isClose = ({ other, steps }: { other: string; steps: number }): boolean => {
    const [shorter = '', longer = ''] = [word, other.toLowerCase()].sort((a, b) => a.length - b.length);
    return (
      steps <= Math.max(2, word.length / 3) || (shorter.length > 3 && longer.startsWith(shorter.replace(/s$/, '')))
    );
  };
  const [nearest] = known
    .map((other) => ({ other, steps: distance(word, other.toLowerCase()) }))
    .filter(isClose)
    .sort((a, b) => a.steps - b.steps);
  return nearest ? `. Did you mean ${nearest.other}?` : '';
}
