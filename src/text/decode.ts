import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

/** Decodes a file as Helm and kubectl do: as UTF-16 if it has that byte order mark, and otherwise as UTF-8. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes);
}
