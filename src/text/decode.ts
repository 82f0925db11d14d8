/** Helm reads UTF-16 that has a byte order mark, as PowerShell writes it. */
export function textOf(content: string | Buffer): string {
  if (typeof content === 'string') return content;
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[content.toString('hex', 0, 2)];
  return new TextDecoder(encoding).decode(content);
}
