/** The keys that a chart must be signed with. They are public, and so go in the Job's ConfigMap. */
import type { Spec } from '../../api/spec/spec.js';
import { requireData, secret, type Related } from '../related.js';
import { SPEC } from '../validation/field.js';
import { InvalidInput } from '../validation/invalid.js';
import { accessFile, type Access } from './access.js';
import type { Source } from './source.js';

const PEM_KEY = /-----BEGIN PUBLIC KEY-----[^-]+-----END PUBLIC KEY-----/g;
const ARMOURED_KEY = /-----BEGIN PGP PUBLIC KEY BLOCK-----(.*?)-----END PGP PUBLIC KEY BLOCK-----/gs;
/** The first byte of an OpenPGP public key packet, in the old formats and the new one. */
const KEY_PACKET = [0x98, 0x99, 0x9a, 0xc6];

const SIGNED: Record<'cosign' | 'pgp', { kinds: Source['kind'][]; where: string; key: string }> = {
  cosign: { kinds: ['Registry'], where: 'an OCI registry', key: 'a public key in PEM form, as in cosign.pub' },
  pgp: {
    kinds: ['Repository', 'Archive', 'Registry'],
    where: 'a repository, a registry or an archive at a URL',
    key: 'a public key, as `gpg --export` writes it',
  },
};

export function verification({ verify }: Spec, source: Source, related: Related): Access {
  if (!verify) return {};
  const { provider, secretName: name } = verify;
  const { kinds, where, key } = SIGNED[provider];
  if (!kinds.includes(source.kind))
    throw new InvalidInput('InvalidSpec', SPEC.at('verify'), `${provider} can verify only a chart from ${where}`);

  // Only the public keys, since `cosign generate-key-pair` puts the private one in the same Secret.
  const entries = Object.values(requireData(SPEC.at('verify'), related, secret({ name }))).map((each) =>
    Buffer.from(each),
  );
  const keys = entries.flatMap(provider === 'cosign' ? pemKeysIn : pgpKeysIn);
  if (keys.length === 0) throw new InvalidInput('ReferenceMissing', SPEC.at('verify'), `Secret ${name} needs ${key}`);
  return provider === 'cosign' ? accessFile('cosignKeys', keys.join('')) : accessFile('keyring', Buffer.concat(keys));
}

function pemKeysIn(entry: Buffer): Buffer[] {
  return (entry.toString().match(PEM_KEY) ?? []).map((key) => Buffer.from(`${key}\n`));
}

/** Helm reads a keyring only in binary. */
function pgpKeysIn(entry: Buffer): Buffer[] {
  if (KEY_PACKET.includes(entry[0] ?? 0)) return [entry];
  return [...entry.toString().matchAll(ARMOURED_KEY)].map(([, body = '']) =>
    // Without the headers and the checksum.
    Buffer.from(body.replace(/^\s*(\S+: .*|=\S{4})\s*$/gm, ''), 'base64'),
  );
}
