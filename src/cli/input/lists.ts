/** Splits a long List from `kubectl get` into one document for each item. Parsed whole, it would not fit in memory. */
import type { Text } from './files.js';

/** Returns the document unchanged unless it is a List as kubectl prints it in YAML or JSON. */
export function itemsOf(document: Text): Text[] {
  return (document.text.trimStart().startsWith('{') ? jsonItems(document) : yamlItems(document)) ?? [document];
}

function jsonItems({ file, line, text }: Text): Text[] | undefined {
  try {
    const { items } = JSON.parse(text) as { items?: unknown[] };
    return items?.map((item) => ({ file, line, text: `${JSON.stringify(item)}\n` }));
  } catch {
    return undefined;
  }
}

function yamlItems({ file, line, text }: Text): Text[] | undefined {
  const lines = text.split('\n');
  const start = lines.findIndex((each) => each.trimEnd() === 'items:') + 1;
  const dash = /^ *- /.exec(lines[start] ?? '')?.[0];
  if (start === 0 || !dash) return undefined;
  const items: { line: number; lines: string[] }[] = [];
  for (let at = start; at < lines.length && !/^\w/.test(lines[at] ?? ''); at++) {
    const each = lines[at] ?? '';
    if (each.startsWith(dash)) items.push({ line: line + at, lines: [] });
    items.at(-1)?.lines.push(each.startsWith(dash) ? ' '.repeat(dash.length) + each.slice(dash.length) : each);
  }
  return items.map((item) => ({ file, line: item.line, text: `${item.lines.join('\n')}\n` }));
}
