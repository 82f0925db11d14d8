import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { previewMarkdown } from '../../../../src/cli/output/markdown.js';
import { SEEDED } from '../../builders.js';

const previewWith = (name: string, text: string, objects: number) => ({
  name,
  warnings: [text],
  change: {
    from: text,
    appVersion: { from: text, to: text },
    images: [{ name: text, to: text }],
    needsApproval: false,
    plan: { add: 0, change: objects, remove: 0, changes: [], chartVersion: '2.0.0' },
    risks: [{ kind: 'Refused', object: text, message: text }],
    restarts: [text],
    remarks: [text],
    diffs: Array.from({ length: objects }, () => ({ action: 'Change' as const, object: text, text })),
  },
});

const removalWith = (text: string) => ({
  name: 'apps/gone',
  warnings: [],
  removal: { fate: text, deleted: [text], data: [text], kept: [text] },
});

/** What is left outside code, by CommonMark's rules for fences and spans. */
function prose(markdown: string) {
  let fence = '';
  const lines = markdown.split(/\r\n?|\n/).filter((line) => {
    const [run = ''] = /^ {0,3}`{3,}/.exec(line) ?? [];
    const wasInside = !!fence;
    if (!fence) fence = run;
    else if (run.trim().length >= fence.length && line.trim() === run.trim()) fence = '';
    return !wasInside && !fence;
  });
  return lines.map((line) => line.replace(/(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)/g, '')).join('\n') + fence;
}

test("a chart's text stays inside code", () => {
  const piece = fc.constantFrom(
    '`',
    '```',
    '````',
    '\n',
    '\r',
    '|',
    ' ',
    '</details>',
    '</code>',
    '@all',
    '<img>',
    '\x1b[2J',
  );
  const property = fc.property(fc.array(piece, { maxLength: 12 }), (pieces) => {
    const left = prose(
      previewMarkdown({ previews: [previewWith('apps/web', pieces.join(''), 1), removalWith(pieces.join(''))] }),
    );
    expect(left).not.toMatch(/@all|<img>|`|\p{Cc}(?<!\n)/u);
    expect(left.match(/<\/details>/g)).toHaveLength(3);
    expect(left.match(/<\/code>/g)).toHaveLength(3);
  });
  fc.assert(property, SEEDED);
});

test.each([
  [1, 2000],
  [500, 5],
])('a comment on %i charts of %i objects fits, and says what is left out', (charts, objects) => {
  const previews = Array.from({ length: charts }, (_, at) =>
    previewWith(`apps/c${at}`, '+ ünïcode\n'.repeat(3000), objects),
  );
  const comment = previewMarkdown({ previews });
  expect(Buffer.byteLength(comment)).toBeLessThanOrEqual(65_536);
  expect(comment).toMatch(/### Risks[^]*<details>[^]*\d+ more do not fit/);
});
