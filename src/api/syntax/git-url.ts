/** The URLs that git may be given. They end up on its command line, so only a few plain forms are let through. */

const HOST = String.raw`(\w[\w.-]*|\[[\da-f:]+\])`;
const USER = String.raw`\w[\w.+-]*@`;
const HTTP = new RegExp(String.raw`^https?://${HOST}(:\d+)?(/\S*)?$`, 'i');
const SSH = new RegExp(String.raw`^(ssh://(${USER})?${HOST}(:\d+)?/|${USER}${HOST}:)[\w~/][^\s]*$`, 'i');
const PARTS = new RegExp(String.raw`^(?:\w+://(?:${USER})?${HOST}(?::\d+)?/?|${USER}${HOST}:)`, 'i');

export function isHttp(url: string): boolean {
  return HTTP.test(url);
}

export function isSsh(url: string): boolean {
  return SSH.test(url);
}

/** The URL is `root` followed by `path`. */
export function addressIn(url: string): { root: string; host: string; path: string } {
  const [root = '', inUrl, inShortForm] = PARTS.exec(url) ?? [];
  return { root, host: (inUrl ?? inShortForm ?? '').toLowerCase(), path: url.slice(root.length) };
}
