import type { StandardJSONSchemaV1, StandardSchemaV1 } from '@standard-schema/spec';

export function isStandardSchema(schema: unknown): schema is StandardSchemaV1 & StandardJSONSchemaV1 {
  return Object(schema) === schema && '~standard' in (schema as object) && !isExportedJson(schema as object);
}

/** zod hides `~standard` on the JSON Schema that it exports, which its owner may since have edited. */
function isExportedJson(schema: object): boolean {
  return (
    Object.getPrototypeOf(schema) === Object.prototype &&
    Object.getOwnPropertyDescriptor(schema, '~standard')?.enumerable === false &&
    '$schema' in schema
  );
}
