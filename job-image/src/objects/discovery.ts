/** Which resources the API server has. Each group's version is asked for once. */
import type { Api } from '../io/api.js';
import type { KubeObject } from './manifest.js';

export interface Resource {
  apiVersion: string;
  /** The path of its group's version. */
  root: string;
  /** The plural, as in paths. */
  name: string;
  kind: string;
  namespaced: boolean;
  verbs?: string[];
}

interface Group {
  versions: { groupVersion: string }[];
}

export class Discovery {
  readonly #api: Api;
  readonly #resources = new Map<string, Promise<Resource[]>>();

  constructor(api: Api) {
    this.#api = api;
  }

  /** An aggregated API that is down answers 503. That is an error, since its objects may well exist. */
  resourcesOf(apiVersion: string): Promise<Resource[]> {
    const resources = this.#resources.get(apiVersion) ?? this.#read(apiVersion);
    this.#resources.set(apiVersion, resources);
    return resources;
  }

  async resourceOf({ apiVersion, kind }: Omit<KubeObject, 'metadata'>): Promise<Resource | undefined> {
    return (await this.resourcesOf(apiVersion)).find((each) => each.kind === kind);
  }

  /** The preferred one is first. */
  async versionsOf(group: string): Promise<string[]> {
    const { versions = [] } = (await this.#api.find<Group>(`/apis/${group}`)) ?? {};
    return versions.map(({ groupVersion }) => groupVersion);
  }

  /** Each resource once, in the most preferred version that has it. */
  async all(): Promise<Resource[]> {
    const { groups } = await this.#api.get<{ groups: Group[] }>('/apis');
    const ofGroup = async ({ versions }: Group): Promise<Resource[]> => {
      const resources = (await Promise.all(versions.map(({ groupVersion }) => this.resourcesOf(groupVersion)))).flat();
      return resources.filter((each) => resources.find(({ name }) => name === each.name) === each);
    };
    return (await Promise.all([this.resourcesOf('v1'), ...groups.map(ofGroup)])).flat();
  }

  /** For when kinds may have been added or removed. */
  forget(): void {
    this.#resources.clear();
  }

  async #read(apiVersion: string): Promise<Resource[]> {
    const root = apiVersion.includes('/') ? `/apis/${apiVersion}` : `/api/${apiVersion}`;
    const { resources = [] } = (await this.#api.find<{ resources: Resource[] }>(root)) ?? {};
    return resources.filter(({ name }) => !name.includes('/')).map((each) => ({ ...each, apiVersion, root }));
  }
}
