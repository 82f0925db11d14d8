/** Tells whether SOPS has encrypted a values file, and refuses the formats that would not give the chart its values. */
import { isUtf8 } from 'node:buffer';
import * as z from 'zod';
import { decodeText } from '../../text/decode.js';
import { parseJson } from '../json.js';
import { InvalidInput } from '../validation/invalid.js';
import type { ValuesFile } from './values.js';

type Format = 'yaml' | 'json' | 'binary' | 'dotenv' | 'ini';

const REMEDY = 'encrypt YAML values with --input-type=yaml --output-type=yaml';
const REFUSALS: Partial<Record<Format, string>> = {
  // Nothing tells it from values whose only key is `data`, so decrypting it either way could lose values in silence.
  binary: `is in SOPS's binary format: ${REMEDY}. If "data" really is the only value, add a second key`,
  dotenv: `is in SOPS's dotenv format: ${REMEDY}`,
  ini: `is in SOPS's ini format: ${REMEDY}`,
};

export function needsDecrypting({ field, content, isJson }: ValuesFile): boolean {
  const bytes = Buffer.from(content);
  const format = formatOf(decodeText(bytes));
  if (!format) return false;
  const refuse = (cause: string): never => {
    throw new InvalidInput('InvalidValues', field, cause);
  };
  if (isJson) refuse('is encrypted with SOPS, whose checksum needs the keys in their order: put it in valuesContent');
  if (REFUSALS[format]) refuse(REFUSALS[format]);
  // Helm does read UTF-16, and would install the ciphertext.
  if (!isUtf8(bytes)) refuse('is encrypted with SOPS, which cannot read UTF-16: save it as UTF-8');
  return true;
}

/** Looks only at top-level SOPS metadata. Nested metadata belongs to a document that the chart passes on. */
function formatOf(text: string): Format | undefined {
  if (!text.includes('ENC[')) return undefined;
  const json = parseJson(z.looseObject({ sops: z.object({ mac: z.string() }) }), text.trim());
  if (json) {
    if (!json.sops.mac.startsWith('ENC[')) return undefined;
    return Object.keys(json).length === 2 && typeof json.data === 'string' ? 'binary' : 'json';
  }
  if (/^sops_mac=ENC\[/m.test(text)) return 'dotenv';
  if (/^\[sops\]$/m.test(text) && /^mac *= *ENC\[/m.test(text)) return 'ini';
  return yamlFormatOf(text);
}

/** Scans the lines, because parsing can take a thousand times the text's size in memory. */
function yamlFormatOf(text: string): Format | undefined {
  const lines = text.split(/\r\n?|\n/).filter((line) => !/^\s*(#|---|%|$)/.test(line));
  const indent = /^ */.exec(lines[0] ?? '')?.[0];
  const start = lines.findIndex((line) => line.trimEnd() === `${indent}sops:`);
  const rest = start < 0 ? [] : lines.slice(start + 1);
  const end = rest.findIndex((line) => !line.startsWith(`${indent} `));
  if (!rest.slice(0, end < 0 ? undefined : end).some((line) => /^ +mac: +["']?ENC\[/.test(line))) return undefined;
  const hasOneValue = start === 1 && end < 0;
  return hasOneValue && /^ *data: +["']?ENC\[.*type:(str|bytes)\]/.test(lines[0] ?? '') ? 'binary' : 'yaml';
}
