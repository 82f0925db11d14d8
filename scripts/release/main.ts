/** `npm run release -- REGISTRY`. What the registry already has under this version is kept, so it can be run again. */
import { createHash } from 'node:crypto';
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command } from 'commander';
import { parseDocument } from 'yaml';
import manifest from '../../package.json' with { type: 'json' };
import { NAMESPACE_MANIFEST, RECOMMENDED_FLAGS } from '../installation.js';
import { chartRepository } from './chart-artifact.js';
import { read, run, Tools, type Build, type Options } from './tools.js';

const { name, version } = manifest;
const OUT = 'release';
const SOURCES = ['src', 'job-image', 'charts', 'Dockerfile', 'package-lock.json'];
/** By their keys in the chart's values. */
const IMAGES = {
  image: { suffix: '', dockerfile: 'Dockerfile' },
  jobImage: { suffix: '-job', dockerfile: 'job-image/Dockerfile' },
};

interface Published {
  repository: string;
  digest: string;
}

function release(registry: string, options: Options): void {
  if (!/^[a-z0-9][a-z0-9.-]*(:\d+)?(\/[a-z0-9][a-z0-9._-]*)*$/.test(registry))
    throw new Error(`"${registry}" is not a registry with an optional path, such as registry.example.com/platform`);
  const tools = new Tools(options);
  const built = build();
  for (const { suffix } of Object.values(IMAGES)) {
    const tag = `${registry}/${name}${suffix}:${version}`;
    if (tools.digestOf(tag) && tools.sourceOf(tag) !== built.source)
      throw new Error(`${tag} exists, and was built from other source. Raise the version in package.json.`);
  }
  rmSync(OUT, { recursive: true, force: true });
  mkdirSync(OUT);

  const images = Object.entries(IMAGES).map(([key, { suffix, dockerfile }]): [string, Published] => {
    const image = publish(tools, `${registry}/${name}${suffix}`, (tag) => tools.pushImage(tag, dockerfile, built));
    tools.describeImage(referenceOf(image), join(OUT, name + suffix));
    return [key, image];
  });
  const chart = publish(tools, chartRepository(registry, name), (tag) => tools.pushChart(packChart(images), tag));
  writeFileSync(join(OUT, 'install.yaml'), renderInstall(tools, chart));
  writeFileSync(
    join(OUT, 'references.txt'),
    [...images.map(([, image]) => image), chart].map((each) => `${referenceOf(each)}\n`).join(''),
  );

  run('npm', 'pack', '--silent', `--pack-destination=${OUT}`);
  cpSync('dist/bundled.cdx.json', join(OUT, 'bundled.cdx.json'));
  const checksums = readdirSync(OUT).map((file) => `${sha256(readFileSync(join(OUT, file)))}  ${file}\n`);
  writeFileSync(join(OUT, 'SHA256SUMS'), checksums.join(''));
  console.log(`Version ${version} is in ${registry}. To install it: kubectl apply -f ${OUT}/install.yaml`);
}

/** Once, so that every image holds the same bundles as the npm package, and no platform needs emulation. */
function build(): Build {
  run('npm', 'run', '--silent', 'build');
  const folder = scratchFolder();
  for (const path of ['dist', 'LICENSE']) cpSync(path, join(folder, 'build', path), { recursive: true });
  const files = SOURCES.flatMap(filesIn).sort();
  return { folder, source: sha256(files.map((file) => `${sha256(readFileSync(file))} ${file}`).join('\n')) };
}

function filesIn(path: string): string[] {
  return statSync(path).isDirectory() ? readdirSync(path).flatMap((each) => filesIn(join(path, each))) : [path];
}

function sha256(content: string | Buffer): string {
  return createHash('sha256').update(content).digest('hex');
}

function publish(tools: Tools, repository: string, push: (tag: string) => void): Published {
  const tag = `${repository}:${version}`;
  if (tools.digestOf(tag)) console.log(`${tag} exists, and is kept.`);
  else push(tag);
  const digest = tools.digestOf(tag);
  if (!digest) throw new Error(`${tag} was pushed, but the registry does not have it`);
  return { repository, digest };
}

function referenceOf({ repository, digest }: Published): string {
  return `${repository}@${digest}`;
}

/** The chart, with these images as its defaults. Returns the archive's path. */
function packChart(images: [string, Published][]): string {
  const folder = scratchFolder();
  cpSync(`charts/${name}`, join(folder, name), { recursive: true });
  cpSync('LICENSE', join(folder, name, 'LICENSE'));
  const valuesFile = join(folder, name, 'values.yaml');
  const values = parseDocument(readFileSync(valuesFile, 'utf8'));
  for (const [key, { repository, digest }] of images) {
    values.setIn([key, 'repository'], repository);
    values.setIn([key, 'digest'], digest);
  }
  writeFileSync(valuesFile, values.toString());
  run(
    'helm',
    'package',
    join(folder, name),
    `--version=${version}`,
    `--app-version=${version}`,
    `--destination=${folder}`,
  );
  return join(folder, `${name}-${version}.tgz`);
}

/** From the chart that is in the registry, so that the two cannot differ. */
function renderInstall(tools: Tools, chart: Published): string {
  const folder = scratchFolder();
  tools.pullChart(chart.repository, version, folder);
  const [archive = ''] = readdirSync(folder);
  return NAMESPACE_MANIFEST + read('helm', 'template', name, join(folder, archive), ...RECOMMENDED_FLAGS);
}

function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'release-'));
  process.on('exit', () => rmSync(folder, { recursive: true }));
  return folder;
}

const program = new Command('npm run release --')
  .description(`Pushes both images and the chart, and writes the rest of a release to ${OUT}/.`)
  .argument('<REGISTRY>', 'such as registry.example.com/platform')
  .option('--build-arg <NAME=VALUE>', 'a build argument for both images', (arg, all: string[]) => [...all, arg], [])
  .option('--plain-http', 'the registry has no TLS', false)
  .parse();
try {
  const { buildArg, plainHttp } = program.opts<{ buildArg: string[]; plainHttp: boolean }>();
  release((program.args[0] ?? '').replace(/\/+$/, ''), { buildArgs: buildArg, plainHttp });
} catch (error) {
  program.error(`error: ${(error as Error).message}`);
}
