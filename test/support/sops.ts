import { generateKeyPairSync } from 'node:crypto';
import { run } from './command.js';

/** A new age key, as `age-keygen` would write it, and a way to encrypt for it. */
export function ageKey() {
  const { d, x } = generateKeyPairSync('x25519').privateKey.export({ format: 'jwk' });
  const recipient = bech32('age', Buffer.from(x, 'base64url'));
  const secretKey = bech32('age-secret-key-', Buffer.from(d, 'base64url')).toUpperCase();
  return {
    secretKey,
    file: `# public key: ${recipient}\n${secretKey}\n`,
    encrypt: (input: string, type = 'yaml') =>
      run('sops', ['encrypt', `--age=${recipient}`, `--filename-override=values.${type}`], { input }),
  };
}

/** The encoding of BIP 173. */
function bech32(prefix: string, bytes: Buffer) {
  const bits = [...bytes].map((byte) => byte.toString(2).padStart(8, '0')).join('');
  const words = bits.match(/.{1,5}/g).map((word) => parseInt(word.padEnd(5, '0'), 2));
  const codes = [...Buffer.from(prefix)];
  const checked = [...codes.map((code) => code >> 5), 0, ...codes.map((code) => code & 31), ...words, 0, 0, 0, 0, 0, 0];
  const generators = [0x3b6a57b2, 0x26508e6d, 0x1ea119fa, 0x3d4233dd, 0x2a1462b3];
  const step = (sum: number, word: number) =>
    generators.reduce((next, each, bit) => next ^ (((sum >> (25 + bit)) & 1) * each), ((sum & 0x1ffffff) << 5) ^ word);
  const sum = checked.reduce(step, 1) ^ 1;
  const checksum = [25, 20, 15, 10, 5, 0].map((shift) => (sum >> shift) & 31);
  return `${prefix}1${[...words, ...checksum].map((word) => 'qpzry9x8gf2tvdw0s3jn54khce6mua7l'[word]).join('')}`;
}
