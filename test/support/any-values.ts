/** Arbitrary `values`, `set` and `setString`, each with what the chart must get. */
import fc from 'fast-check';

const TRICKY = [
  ...String.raw`\ \\ \, . , = [ ] [0] { } {{ " ' : # & * ! | > % @ - ? << ~ $ $$ $(NAME) --- --set`.split(' '),
  ...'true True null no on 007 0x1f 1e3 1.10 12:30 2001-01-01 __proto__ constructor toJSON'.split(' '),
  ...' \t\n\r\0\x1b\x7f\x85\xa0\u2028\u2029\ufeff\ufffd\uffff😀é',
];
const piece = fc.oneof(fc.constantFrom(...TRICKY), fc.string({ unit: 'binary', maxLength: 2 }), fc.string());
const text = fc.array(piece, { maxLength: 3 }).map((pieces) => pieces.join(''));
/** JSON has no negative zero, and `set` refuses a whole number that would lose digits. */
const number = fc
  .oneof(fc.maxSafeInteger(), fc.integer(), fc.double({ min: -1e9, max: 1e9, noNaN: true }))
  .map((value) => value + 0);
const scalar = fc.oneof(text, text, number, fc.boolean());
/** Null only in lists, since in a map it asks Helm to remove the key. */
const nest = (inner: fc.Arbitrary<unknown>) =>
  fc.oneof(
    scalar,
    fc.array(fc.option(inner), { maxLength: 3 }),
    fc.dictionary(text, inner, { maxKeys: 3, noNullPrototype: true }),
  );
const value = nest(nest(scalar));
const pathKey = text.filter((key) => key !== '' && !key.includes('\0'));

const asPath = (key: string) => key.replace(/[\\.,=[]/g, '\\$&');
const isWord = (each: unknown) => each === 'true' || each === 'null';

/** Each of the three gets `size` keys at the top, so that one Helm process checks many. */
export function anyValues(size: number) {
  const entry = fc.tuple(
    pathKey,
    value,
    value.filter((each) => !isWord(each)),
    text,
  );
  return fc.uniqueArray(entry, { minLength: size, maxLength: size, selector: ([key]) => key }).map((entries) => {
    const column = (index: number, name: (key: string) => string) =>
      Object.fromEntries(entries.map((each) => [name(each[0]), each[index]]));
    const values = { values: column(1, String) };
    return {
      spec: {
        values,
        set: column(2, (key) => asPath(`${key}/set`)),
        setString: column(3, (key) => asPath(`${key}/string`)),
      },
      expected: { ...values, ...column(2, (key) => `${key}/set`), ...column(3, (key) => `${key}/string`) },
    };
  });
}
