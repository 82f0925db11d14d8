/** Where a submodule is fetched from. All of this is pure. */
import { posix } from 'node:path';
import { addressIn, isHttp, isSsh } from '../../../../src/api/syntax/git-url.js';
import { Failure } from '../../io/failure.js';

/** By path, from the output of `git config --null --list`. */
export function urlsIn(listing: string): Map<string, string | undefined> {
  const settings = new Map(listing.split('\0').map((entry) => entry.split('\n', 2) as [string, string]));
  const paths = [...settings].filter(([name]) => /^submodule\..*\.path$/s.test(name));
  return new Map(paths.map(([name, path]) => [path, settings.get(name.replace(/path$/, 'url'))]));
}

/** One on the repository's own host is reached as that is, since only that way has a login. */
export function submoduleUrl(written: string | undefined, parent: string): string {
  if (!written) throw new Failure('.gitmodules has no URL for it', 'SourceRefused');
  const own = addressIn(parent);
  const url = /^\.\.?\//.test(written) ? own.root + posix.join(own.path, written) : written;
  if (/\p{Cc}/u.test(url) || (!isHttp(url) && !isSsh(url)))
    throw new Failure(
      'Its URL is not https://, http://, ssh:// or USER@HOST:PATH, or has a login in it',
      'SourceRefused',
    );
  const { host, path } = addressIn(url);
  return host === own.host && isSsh(url) !== isSsh(parent) ? own.root + path : url;
}
