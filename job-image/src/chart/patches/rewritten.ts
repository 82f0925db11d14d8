/**
 * Helm 4 parses and writes out every object before a post-renderer gets it, and again afterwards. That takes a List
 * apart from its anchors, and changes the white space in some blocks of text. This undoes both.
 */
import { readDocuments, refusalOf } from '../../../../src/api/syntax/yaml.js';
import { isContainer, own } from '../../objects/json-patch.js';
import { documentsOf, edited, manifestOf, objectsIn, type ManifestObject } from '../../objects/manifest.js';
import { exactBodyOf, printed } from './print.js';

const BLOCK_OF_TEXT = /[:-] (?:[&!]\S+ )*[|>][-+\d]*(?: +#.*)?$/m;

/** `renderAgain` gives the chart's objects as Helm has them without a post-renderer. */
export async function asRendered(rewritten: string, renderAgain: () => Promise<string>): Promise<string> {
  const manifest = withAliasesResolved(rewritten);
  if (!BLOCK_OF_TEXT.test(rewritten)) return manifest;
  const models = objectsIn(await renderAgain());
  return edited(manifest, (object) => {
    const at = models.findIndex((each) => idOf(each) === idOf(object));
    const [model] = at < 0 ? [] : models.splice(at, 1);
    if (!BLOCK_OF_TEXT.test(object.yaml) && manifest === rewritten) return object.yaml;
    return printed(withWhiteSpaceOf(model && exactBodyOf(model), exactBodyOf(object)));
  });
}

/** A text that is random, such as a generated key, differs from its model. It still ends in the same way. */
function withWhiteSpaceOf(model: unknown, value: unknown): unknown {
  if (typeof value === 'string' && typeof model === 'string') {
    const isSame = value.replace(/\s/g, '') === model.replace(/\s/g, '');
    return isSame ? model : value.trimEnd() + model.slice(model.trimEnd().length);
  }
  if (!isContainer(value) || !isContainer(model)) return value;
  const entries = Object.entries(value).map(([key, inner]) => [key, withWhiteSpaceOf(own(model, key), inner)]);
  return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
}

/** As the items of one list, the documents share their anchors again. */
function withAliasesResolved(manifest: string): string {
  const documents = documentsOf(manifest).filter((text) => text.trim());
  const lacksAnchor = documents.map((text) => /\s\*\S/.test(text) && !!refusalOf(text));
  if (!lacksAnchor.includes(true)) return manifest;
  const list = documents.map((text) => `-\n${text.replace(/^(?=.)/gm, '  ')}\n`).join('');
  const [bodies] = readDocuments(list, { isExact: true }) as [unknown[]];
  return manifestOf(documents.map((text, index) => (lacksAnchor[index] ? printed(bodies[index]) : text)));
}

function idOf({ kind, metadata }: ManifestObject): string {
  return [kind, metadata.namespace, metadata.name].join(' ');
}
