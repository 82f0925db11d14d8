/** What `helm package` and `helm repo index` make, without a process for each. */
import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { create, list } from 'tar';
import { parse, stringify } from 'yaml';

/** Packages the chart in the folder `source`, and returns the archive's path. */
export function packageFolder(source: string, destination: string) {
  const { name, version } = parse(readFileSync(join(source, 'Chart.yaml'), 'utf8'));
  const file = join(destination, `${name}-${version}.tgz`);
  const others = readdirSync(source, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name).slice(source.length + 1))
    .filter((path) => path !== 'Chart.yaml');
  mkdirSync(destination, { recursive: true });
  create({ sync: true, file, cwd: source, prefix: name, gzip: true, portable: true }, ['Chart.yaml', ...others.sort()]);
  return file;
}

/** Writes the index of the archives in `directory`. A server that reads it meanwhile gets the old one or the new one. */
export function writeIndex(directory: string) {
  const entries: Record<string, object[]> = {};
  const created = new Date().toISOString();
  for (const name of readdirSync(directory).filter((each) => each.endsWith('.tgz'))) {
    const metadata = metadataIn(join(directory, name));
    const digest = createHash('sha256')
      .update(readFileSync(join(directory, name)))
      .digest('hex');
    (entries[metadata.name] ??= []).push({ ...metadata, created, digest, urls: [name] });
  }
  writeFileSync(
    join(directory, 'index.new'),
    stringify({ apiVersion: 'v1', entries, generated: created }, { version: '1.1' }),
  );
  renameSync(join(directory, 'index.new'), join(directory, 'index.yaml'));
}

function metadataIn(file: string) {
  const chunks: Buffer[] = [];
  const filter = (path: string) => /^[^/]+\/Chart\.yaml$/.test(path);
  list({ sync: true, file, filter, onReadEntry: (entry) => void entry.on('data', (chunk) => chunks.push(chunk)) });
  return parse(Buffer.concat(chunks).toString());
}
