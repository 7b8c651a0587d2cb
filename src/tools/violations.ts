import { formatPath, isRecord, type JsonPath } from '../json/value.js';
import { locate } from '../schema/pointer.js';
import { nearest } from '../util/nearest.js';

export interface Violation {
  path: JsonPath;
  message: string;
}

const MOST_LISTED = 50;

export function listViolations(violations: readonly Violation[]): string {
  const lines = [...new Set(violations.map(({ path, message }) => `- ${formatPath(path)}: ${message}`))];
  const more = lines.length > MOST_LISTED ? [`- and ${lines.length - MOST_LISTED} more`] : [];
  return [...lines.slice(0, MOST_LISTED), ...more].join('\n');
}

export function unknownKey(path: JsonPath, key: string, known: readonly string[]): Violation {
  const near = nearest(key, known);
  return {
    path: [...path, key],
    message: `there is no such field${near ? `. Did you mean ${JSON.stringify(near)}?` : ''}`,
  };
}

/**
 * Keys that a schema neither declares nor rules on, and that would be ignored in silence.
 * Where the validator strips them, each is a violation. Where they pass on, only a near miss is.
 */
export function strayKeys(root: unknown, value: unknown, stripped: boolean): Violation[] {
  const found: Violation[] = [];
  const path: (string | number)[] = [];

  function visit(given: unknown, part: unknown): void {
    if (typeof part !== 'object' || part === null) return;
    const schema = soleBranch(root, given);
    if (schema === undefined) return;
    const { properties, items } = schema;
    if (Array.isArray(part)) {
      if (schema.prefixItems === undefined) for (const [index, item] of part.entries()) enter(index, items, item);
    } else if (isRecord(properties)) {
      const unruled = schema.additionalProperties === undefined && schema.patternProperties === undefined;
      for (const [key, child] of Object.entries(part)) {
        if (Object.hasOwn(properties, key)) enter(key, properties[key], child);
        else if (unruled && found.length <= MOST_LISTED) {
          const absent = Object.keys(properties).filter((name) => !Object.hasOwn(part, name));
          if (stripped || nearest(key, absent)) found.push(unknownKey(path, key, absent));
        }
      }
    }
  }

  function enter(step: string | number, schema: unknown, part: unknown): void {
    path.push(step);
    visit(schema, part);
    path.pop();
  }

  visit(root, value);
  return found;
}

/** The one schema that governs an object here, if there is only one. */
function soleBranch(root: unknown, schema: unknown, hops = 0): Record<string, unknown> | undefined {
  if (!isRecord(schema) || schema.allOf || schema.if || hops > 8) return undefined;
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices === undefined && schema.$ref === undefined) return schema;
  if (schema.properties) return undefined;
  if (typeof schema.$ref === 'string') return soleBranch(root, locate(root, schema.$ref)?.schema, hops + 1);
  const branches = Array.isArray(choices) ? choices.filter((choice) => choice?.type !== 'null') : [];
  return branches.length === 1 ? soleBranch(root, branches[0], hops + 1) : undefined;
}
