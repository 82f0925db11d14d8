/** Which proxy a request goes through, by the rules of Go, and so of kubectl and Helm. */
import { BlockList, isIP } from 'node:net';

export function proxyFor(url: URL, env: NodeJS.ProcessEnv): string | undefined {
  const setting = (name: string): string => env[name] || env[name.toLowerCase()] || '';
  const isSecure = url.protocol === 'https:';
  const proxy = setting(isSecure ? 'HTTPS_PROXY' : 'HTTP_PROXY');
  const [host, port] = [url.hostname.replace(/^\[|\]$/g, ''), url.port || (isSecure ? '443' : '80')];
  const exceptions = ['localhost', '127.0.0.0/8', '::1', ...setting('NO_PROXY').toLowerCase().split(',')];
  if (!proxy || exceptions.some((entry) => covers(entry.trim(), host, port))) return undefined;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}

function covers(entry: string, host: string, port: string): boolean {
  if (entry === '*' || entry === host) return true;
  const [network = '', bits] = entry.split('/');
  if (bits) {
    const family = isIP(network) === 6 ? 'ipv6' : 'ipv4';
    if (!isIP(network) || isIP(network) !== isIP(host) || !(Number(bits) <= (family === 'ipv6' ? 128 : 32)))
      return false;
    const addresses = new BlockList();
    addresses.addSubnet(network, Number(bits), family);
    return addresses.check(host, family);
  }
  const [, name = '', only = port] = /^\*?\[?(.*?)\]?(?::(\d+))?$/.exec(entry) ?? [];
  return !!name && only === port && (name.startsWith('.') ? host.endsWith(name) : `.${host}`.endsWith(`.${name}`));
}
