/** Helm and cosign look a registry up by its exact host. The kubelet also takes wildcards and paths, and people share one Secret. */

/** Each program has its own idea of which of these a login for Docker Hub is under. */
const DOCKER_HUB = ['docker.io', 'index.docker.io', 'registry-1.docker.io'];
const DOCKER_HUB_KEY = 'https://index.docker.io/v1/';

export type DockerConfig = Partial<Record<'auths' | 'credHelpers', Record<string, unknown>>>;

/** With the entry that is meant for this `oci://` address under every name that its registry is looked up by. */
export function withExactHost(config: DockerConfig, chart: string): DockerConfig {
  const [host = '', ...path] = chart.replace(/^oci:\/\//, '').split('/');
  const hosts = DOCKER_HUB.includes(host) ? DOCKER_HUB : [host];
  const [best] = (['credHelpers', 'auths'] as const)
    .flatMap((section) => Object.entries(config[section] ?? {}).map(([key, entry]) => ({ section, key, entry })))
    .filter(({ key }) => hosts.some((each) => covers(key, [each, ...path].join('/'))))
    .sort((a, b) => rankOf(b.key, host) - rankOf(a.key, host));
  if (!best) return config;
  const keys = hosts === DOCKER_HUB ? [...hosts, DOCKER_HUB_KEY] : hosts;
  const entries = Object.fromEntries(keys.map((key) => [key, best.entry]));
  return { ...config, [best.section]: { ...config[best.section], ...entries } };
}

/** The very host comes first, then the longest key without a wildcard. */
function rankOf(key: string, host: string): number {
  return 2e6 * Number(key === host) + 1e6 * Number(!key.includes('*')) + key.length;
}

/** A `*` stands for any text within one part of the host. */
function covers(key: string, reference: string): boolean {
  const prefix = key.replace(/^https?:\/\//, '').replace(/\/(v[12]\/?)?$/, '');
  const pattern = prefix.replace(/[^\w*]/g, '\\$&').replace(/\*+/g, '[^./:]*');
  // Each wildcard multiplies the time that a mismatch takes.
  return prefix.split('*').length <= 5 && new RegExp(`^${pattern}(/|$)`).test(reference);
}
