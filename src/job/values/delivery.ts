/** Puts each values file where the Job can read it and no one else should. */
import { FOLDER, type UpgradeRequest } from '../../api/runner/request.js';
import type { Spec } from '../../api/spec/spec.js';
import type { ContainerInputs } from '../container-inputs.js';
import { requireData, secret, type Related } from '../related.js';
import { leadsOut } from '../source/git.js';
import { SPEC, type Field } from '../validation/field.js';
import { InvalidInput, type Check, type Problem } from '../validation/invalid.js';
import { checkValues } from './check.js';
import { needsDecrypting } from './sops.js';
import type { ValuesFile } from './values.js';

const HELM_READ_BUFFER = 4096;

interface Delivery extends Pick<ContainerInputs, 'files' | 'secrets'>, Pick<UpgradeRequest, 'values' | 'ageKeysFile'> {
  warnings: Problem[];
}

export function deliver(values: ValuesFile[], spec: Spec, related: Related): Delivery {
  const delivery: Delivery = { files: {}, secrets: {}, values: [], warnings: [] };
  let encrypted: Field | undefined;
  for (const [index, file] of values.entries()) {
    const { content, secretUid, isJson, targetPath } = file;
    const [field, isSecret] = [String(file.field), secretUid !== undefined || undefined];
    const holder = isSecret ? 'secrets' : 'files';
    if (targetPath) {
      delivery[holder][`value-${index}`] = content;
      delivery.values.push({ field, isSecret, targetPath, path: `${FOLDER[holder]}/value-${index}` });
      continue;
    }

    const isEncrypted = needsDecrypting(file);
    if (isEncrypted) encrypted ??= file.field;
    const warnings = isJson ? [] : checkValues(file.field, content.toString());
    // A warning quotes a key.
    if (!isSecret) delivery.warnings.push(...warnings);

    const name = field === 'spec.valuesContent' ? 'values.yaml' : `values-${index}.yaml`;
    delivery[holder][name] = withLastLineKept(content);
    const path = `${FOLDER[holder]}/${name}`;
    // An image that cannot decrypt finds no file there and fails, rather than install the ciphertext.
    const decrypted = { field, isSecret: true, path: `${FOLDER.decrypted}/${name}`, encryptedPath: path };
    delivery.values.push(isEncrypted ? decrypted : { field, isSecret, path });
  }
  if (!encrypted) return delivery;
  delivery.secrets['age-keys'] = ageKeys(encrypted, spec, related);
  return { ...delivery, ageKeysFile: `${FOLDER.secrets}/age-keys` };
}

/** In Git, they may be anywhere in the repository. */
export function valuesFileChecks({ valuesFiles = [], git, chart = '' }: Spec): Check[] {
  return valuesFiles.map((path, index) => () => {
    const isInside = !path.startsWith('/') && !leadsOut(git ? `./${chart.trim()}/${path}` : path);
    if (path.trim() && isInside && !/\p{Cc}|:\/\//u.test(path)) return;
    const cause = git
      ? "must be a path from the chart's folder that stays in the repository, such as ../env/production.yaml"
      : 'must be a path inside the chart, such as values-production.yaml';
    throw new InvalidInput('InvalidSpec', SPEC.at('valuesFiles', index), cause);
  });
}

/** Helm 4 silently drops a last line that has no line break and ends exactly where its buffer does. */
function withLastLineKept(content: string | Buffer): string | Buffer {
  const bytes = Buffer.from(content);
  const lastLine = bytes.length - bytes.lastIndexOf('\n') - 1;
  if (lastLine === 0 || lastLine % HELM_READ_BUFFER !== 0) return content;
  return typeof content === 'string' ? `${content}\n` : Buffer.concat([bytes, Buffer.from('\n')]);
}

function ageKeys(field: Field, { decryption }: Spec, related: Related): string {
  if (!decryption)
    throw new InvalidInput('InvalidValues', field, 'is encrypted with SOPS, but spec.decryption is not set');
  const entries = Object.values(requireData(SPEC.at('decryption'), related, secret({ name: decryption.secretName })));
  const keys = entries.join('\n').match(/AGE-SECRET-KEY-[\w-]+/g);
  if (!keys)
    throw new InvalidInput(
      'ReferenceMissing',
      SPEC.at('decryption'),
      `Secret ${decryption.secretName} holds no age key`,
    );
  return keys.join('\n');
}
