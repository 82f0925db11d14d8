/** A chart may take a secret apart, as `tpl`, `fromYaml` and `b64dec` do. So what it is made of is hidden too. */

/** A key with its value, in YAML, JSON, an ini file, a query or a connection string. */
const ASSIGNMENT =
  /(?<![\w.-])([\w.-]+)["']?[ \t]*(?::(?=[ \t"'\d])|=)[ \t]*(?:"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'|(?=([^\s{[|>][^\n]{0,500})))/g;
/** A line as Redis, Postfix or a netrc file has it. */
const DIRECTIVE = /^[ \t]*([\w-]+)[ \t]+["']?([^\s"';]+)["']?;?[ \t]*$/gm;
const LIST_ITEM = /^[ \t]*- +["']?(\S+?)["']?[ \t]*$/gm;
const PASSWORD_IN_URL = /:\/\/[^/:@\s]*:([^\s@]+)@/g;
const TEMPLATE_ACTION = /\{\{[^{}]*\}\}/;
const BASE64 = /^(?:[A-Za-z\d+/]{4}){2,}(?:[A-Za-z\d+/]{2}==|[A-Za-z\d+/]{3}=)?$/;
const LIST_IN_BRACKETS = /(?:^|:)\s*\[([^[\]{}]*)\]/g;
const USER = /(^|[._-])(user(_?name|Name)?|USER(_?NAME)?)$|[a-z]User(name|Name)?$/;
const CREDENTIAL = /pass|pwd|secret|token|key|auth|credential|ur[il]|dsn/i;
/** Anything shorter between two template actions is mostly punctuation. */
const MIN_PIECE = 6;

/** Hiding a user called `deploy` would garble every message, and protect nothing. Some hosts take a token there. */
export function isUserName(key: string, value: string): boolean {
  return USER.test(key) && /^[\w.+-]*(@[\w.-]+)?$/.test(value.trim()) && !(value.length >= 16 && looksRandom(value));
}

export function partsOf(secret: string): string[] {
  const pieces = TEMPLATE_ACTION.test(secret) ? secret.split(TEMPLATE_ACTION) : [];
  const items = [
    ...[...secret.matchAll(LIST_ITEM)].map(([, item = '']) => item),
    ...[...secret.matchAll(LIST_IN_BRACKETS)].flatMap(([, list = '']) => list.split(',').map(unquoted)),
  ];
  const decoded = secret.length < 10_000 && BASE64.test(secret) ? Buffer.from(secret, 'base64').toString() : '';
  return [
    ...pieces.filter((piece) => piece.trim().length >= MIN_PIECE),
    ...items,
    ...(/^[\s -~]+$/.test(decoded) ? [decoded, ...credentialsIn(decoded)] : []),
    ...valuesIn(secret, () => true),
    ...credentialsIn(secret),
  ];
}

/** Only what looks like one. It is for a whole configuration, most of whose words any other text has too. */
export function credentialsIn(text: string): string[] {
  return [
    ...valuesIn(text, (key) => CREDENTIAL.test(key)),
    ...[...text.matchAll(DIRECTIVE)].flatMap(([, key = '', value = '']) => (CREDENTIAL.test(key) ? value : [])),
    ...[...text.matchAll(PASSWORD_IN_URL)].map(([, password = '']) => password),
    ...text.split(/[\s"'`:;,=@&?{}[\]()<>|/\\]+/).filter(looksRandom),
  ];
}

function valuesIn(text: string, counts: (key: string) => boolean): string[] {
  return [...text.matchAll(ASSIGNMENT)].flatMap(([, key = '', doubleQuoted, singleQuoted, rest]) => {
    // Without quotes, it ends with the line in some formats, and at a separator in others.
    const values = rest ? [rest.trim(), rest.split(/[;&,}\s]/)[0] ?? ''] : [doubleQuoted ?? singleQuoted ?? ''];
    return counts(key) ? values.filter((value) => !isUserName(key, value) && !value.startsWith('{{')) : [];
  });
}

function unquoted(item: string): string {
  return item.trim().replace(/^["']|["']$/g, '');
}

function looksRandom(word: string): boolean {
  // Words in camel case have fewer capitals.
  const isScrambled =
    /^[a-z]+$/i.test(word) && /[a-z]/.test(word) && word.replace(/[a-z]/g, '').length > word.length / 4;
  return word.length >= 8 && ((/\d/.test(word) && /[a-z]/i.test(word)) || isScrambled);
}
