// The licences of the libraries that are in the bundles, and the same list as an SBOM. No scanner can see into a bundle.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';

const read = (path) => readFileSync(path, 'utf8');

/** `inputs` are the paths of the files that were bundled. */
export function writeNotices(inputs) {
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const libraries = [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(read(`${folder}/package.json`));
    const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
    return { name, version, license, texts: files.map((file) => read(`${folder}/${file}`).trim()) };
  });

  const notices = libraries.map(({ name, version, license, texts }) =>
    [`${name} ${version} (${license})`, ...texts].join('\n\n'),
  );
  writeFileSync('dist/NOTICES.txt', `${[read('NOTICE').trim(), ...notices].join(`\n\n${'='.repeat(80)}\n\n`)}\n`);

  const components = new Map(
    libraries.map(({ name, version, license }) => {
      const purl = `pkg:npm/${name.replace('@', '%40')}@${version}`;
      return [purl, { type: 'library', name, version, purl, licenses: license && [{ expression: license }] }];
    }),
  );
  const sbom = { bomFormat: 'CycloneDX', specVersion: '1.5', version: 1, components: [...components.values()] };
  writeFileSync('dist/bundled.cdx.json', `${JSON.stringify(sbom, null, 2)}\n`);
}
