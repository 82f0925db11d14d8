/** URLs as people write them, with a login in them. */
import { unescape } from 'node:querystring';
import { SPEC } from '../validation/field.js';
import { InvalidInput } from '../validation/invalid.js';

/** The `git@` of an SSH URL, which is no secret, does not count. */
const USER_INFO = /^(?!(?:\w+\+)?ssh:\/\/[^/:@]*@)([a-z][a-z0-9+.-]*:\/\/)([^/]*)@/i;

/** A password with a "/" in it, whose rest would reach the Job as a path. */
const SPLIT_PASSWORDS = [
  /^\w+:\/\/[^/]*:[^/]*\/.*[^/]@(?!sha256:)/,
  // A plugin's URL may well have an "@" in its path, so there only a port that is no number tells.
  /^[\w+.-]+:\/\/[^/[]*:(?!\d+\/)[^/]*\/.*@/,
];

export function isUrl(text: string): boolean {
  return /^[a-z][a-z0-9+.-]*:\/\//i.test(text);
}

export function withoutLogin(text = ''): string {
  return text.trim().replace(USER_INFO, '$1');
}

/** Either part may be empty. */
export function loginIn(url: string): { username: string; password: string } | undefined {
  const userInfo = USER_INFO.exec(url.trim())?.[2];
  if (!userInfo) return undefined;
  const [username = '', ...password] = userInfo.split(':');
  return { username: unescape(username), password: unescape(password.join(':')) };
}

/** For the fields of a source, by name, once `withoutLogin` has been applied. */
export function checkText(fields: Record<string, string | undefined>): void {
  for (const [name, text = ''] of Object.entries(fields)) {
    const field = SPEC.at(...name.split('.'));
    if (/\p{Cc}/u.test(text)) throw new InvalidInput('InvalidSpec', field, 'must be one line of text');
    if (SPLIT_PASSWORDS.some((pattern) => pattern.test(text)))
      throw new InvalidInput('InvalidSpec', field, 'write a "/" in a password as %2F, or an "@" in a path as %40');
  }
}
