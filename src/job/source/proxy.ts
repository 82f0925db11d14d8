import { combine, literal, secretVariables, type ContainerInputs } from '../container-inputs.js';

/** Passes the controller's proxy settings on. Calls to the API server never go through the proxy. */
export function proxyInputs({ NO_PROXY, no_proxy, ...proxies }: Record<string, string>): Partial<ContainerInputs> {
  const entries = Object.entries(proxies);
  if (entries.length === 0) return {};
  const bypass = [...new Set([NO_PROXY, no_proxy])].flatMap((list) => (list ? literal(list) : []));
  const direct = [...bypass, '$(KUBERNETES_SERVICE_HOST)'].join(',');
  return combine(
    { env: { NO_PROXY: direct, no_proxy: direct } },
    ...entries.map(([name, url]) =>
      url.includes('@') ? secretVariables({ [name]: url }) : { env: { [name]: literal(url) } },
    ),
  );
}
