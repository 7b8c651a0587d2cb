import * as yaml from 'js-yaml';
import { messageOf } from '../../core/errors.js';
import { InputError } from '../../core/files.js';
import type { JsonPath } from '../../core/json/value.js';
import type { Parsed } from './parse.js';
import { schema, settleScalars } from './yaml-scalars.js';

/** How many values aliases may add, for each character of the text. */
const MOST_VALUES_PER_CHAR = 100;

export function parseYaml(text: string, file: string): Parsed {
  const errorAtLine = (line: number, cause: string): InputError => new InputError(`${file}, line ${line}: ${cause}`);
  const mostValues = text.length * MOST_VALUES_PER_CHAR;
  // A marker at the end starts a second document, with nothing in it.
  const single = text.trimEnd().endsWith('\n---') ? text.trimEnd().slice(0, -3) : text;
  let value: unknown;
  try {
    value = settleScalars(yaml.load(single, { schema, maxTotalMergeKeys: mostValues }));
  } catch (error) {
    const { mark, reason = messageOf(error) } = error as yaml.YAMLException;
    throw errorAtLine((mark?.line ?? 0) + 1, `this is not valid YAML (${reason}).`);
  }
  if (countValues(value, new Map()) > mostValues)
    throw new InputError(`${file}: its aliases expand to more than ${mostValues} values. Use $ref instead.`);
  const lineOf = (path: JsonPath): number => text.slice(0, offsetOf(text, path)).split(/\r\n?|\n/).length;
  return { value, errorAt: (path, cause) => errorAtLine(lineOf(path), cause) };
}

function countValues(value: unknown, counts: Map<object, number>): number {
  if (typeof value !== 'object' || value === null) return 1;
  if (!counts.has(value)) {
    counts.set(value, 1);
    counts.set(
      value,
      Object.values(value).reduce((sum: number, child) => sum + countValues(child, counts), 1),
    );
  }
  return counts.get(value) as number;
}

/** Where the last step of a path that the text has begins. */
function offsetOf(text: string, path: JsonPath): number {
  const { MAPPING, SEQUENCE, SCALAR, POP } = yaml.EVENT_ID;
  const events = yaml.parseEvents(text, {});
  function after(start: number): number {
    let [at, depth] = [start, 0];
    do {
      const type = events[at++]?.type ?? POP;
      depth += type === MAPPING || type === SEQUENCE ? 1 : type === POP ? -1 : 0;
    } while (depth > 0);
    return at;
  }

  let [node, offset] = [1, 0];
  for (const step of path) {
    const type = events[node]?.type;
    if (type !== MAPPING && type !== SEQUENCE) break;
    let child = node + 1;
    for (let index = 0; ; index++) {
      const event = events[child];
      if (event === undefined || event.type === POP) return offset;
      const key = type === SEQUENCE ? index : event.type === SCALAR && yaml.getScalarValue(text, event);
      node = type === SEQUENCE ? child : after(child);
      if (key === step) {
        offset = 'valueStart' in event ? event.valueStart : 'start' in event ? event.start : offset;
        break;
      }
      child = after(node);
    }
  }
  return offset;
}
