/** The fields of a CRD's schema and of an object, as paths such as `job.env[].name`. */

export interface Schema {
  properties?: Record<string, Schema>;
  items?: Schema;
}

const below = (path: string, name: string) => (path ? `${path}.${name}` : name);

export function fieldsOf({ properties = {}, items }: Schema, path = ''): string[] {
  if (items) return fieldsOf(items, `${path}[]`);
  return Object.entries(properties)
    .flatMap(([name, schema]) => [below(path, name), ...fieldsOf(schema, below(path, name))])
    .sort();
}

function fieldsIn(value: unknown, path = ''): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => fieldsIn(item, `${path}[]`));
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([name, inner]) => [below(path, name), ...fieldsIn(inner, below(path, name))]);
}

/** The fields of the schema that none of the objects sets. */
export function unusedFields(schema: Schema, objects: object[]) {
  const used = new Set(objects.flatMap((object) => fieldsIn(object)));
  return fieldsOf(schema).filter((field) => !used.has(field));
}
