/** Separates the nulls in a release's values, each of which removes one of the chart's defaults, from the rest. */
import { isMap, Pair, visit, YAMLMap, type Node } from 'yaml';
import { isNull } from '../input/field.js';

/** Moves the entries that are null, or lists with a null field, to a new map. The values must have no alias. */
export function takeNulls(values: YAMLMap): YAMLMap {
  const nulls = new YAMLMap();
  values.items = values.items.filter((pair) => {
    const { key, value } = pair as Pair<Node, Node | null>;
    if (value && !isNull(value) && !hasNull(value)) return true;
    const bareKey = Object.assign(key.clone(), { commentBefore: undefined, spaceBefore: false });
    nulls.items.push(isMap(value) ? new Pair(bareKey, takeNulls(value)) : pair);
    return isMap(value);
  });
  return nulls;
}

export function hasNull(root: Node): boolean {
  let found = false;
  visit(root, { Pair: (_, { value }) => void (found ||= value === null || isNull(value)) });
  return found;
}
