/** A HelmChart's spec and its overlay, less the fields that have been found at fault. */
import type { Path } from '../../job/values/set.js';
import type { Content } from '../input/objects.js';
import { isAboutOverlay, pathIn, spelled } from './findings.js';
import { specOf, type Manifest } from './manifests.js';

const SOURCE = ['chart', 'repo', 'git', 'chartContent', 'authSecret'];
const SOME_CHART = { chart: 'oci://example.test/chart' };
/** These entries ask for nothing, and keep the others in their places. */
const BLANK_ENTRY: Record<string, object> = {
  valuesFrom: { kind: 'Secret', name: '', optional: true },
  valuesSecrets: { name: '', ignoreUpdates: true },
};

export class Remainder {
  spec: Content;
  config: Content;
  wasIgnored = false;
  /** The HelmChart's fields that a finding has named. */
  readonly #named: Set<string>;

  /** It starts without the fields that the API server would refuse. */
  constructor(chart: Manifest, overlay?: Manifest) {
    this.spec = admittedSpec(chart);
    this.config = overlay ? admittedSpec(overlay) : {};
    this.#named = new Set(
      chart.refusals.flatMap(({ cause, path }) => [spelled(path), ...(cause.match(/spec\.\w+/g) ?? [])]),
    );
  }

  stopIgnoring(): void {
    this.spec = { ...this.spec, ignore: false, ignoreWhen: '' };
    this.wasIgnored = true;
  }

  /** Whether the controller's message only says that a field is missing which has been taken out here. */
  explains(message: string): boolean {
    const fields = isAboutOverlay(message) ? [] : [...message.matchAll(/spec\.(\w+)(?![\w[])/g)];
    return fields.some(([field, name = '']) => this.#named.has(field) && !(name in this.spec));
  }

  /** Takes out the field that the controller's message begins with. Returns false if that changes nothing. */
  takeOut(message: string): boolean {
    const before = JSON.stringify([this.spec, this.config]);
    const path = pathIn(message);
    if (isAboutOverlay(message)) this.config = without(this.config, path);
    else {
      // A HelmChart needs some source, or nothing else of it is looked at.
      const losesSource = SOURCE.includes(String(path[1])) && (path[1] !== 'authSecret' || this.explains(message));
      this.spec = losesSource ? withSomeChart(this.spec) : without(this.spec, path);
      this.#named.add(spelled(path));
    }
    return JSON.stringify([this.spec, this.config]) !== before;
  }
}

function admittedSpec(manifest: Manifest): Content {
  return manifest.refusals.map(({ path }) => path).reduce(without, specOf(manifest));
}

function without(spec: Content, [root, name = '', index]: Path): Content {
  if (root !== 'spec') return spec;
  const { [name]: value, ...rest } = spec;
  const blank = BLANK_ENTRY[name];
  return blank && Array.isArray(value) && typeof index === 'number'
    ? { ...spec, [name]: value.with(index, blank) }
    : rest;
}

function withSomeChart(spec: Content): Content {
  return { ...SOURCE.map((name) => ['spec', name]).reduce(without, spec), ...SOME_CHART };
}
