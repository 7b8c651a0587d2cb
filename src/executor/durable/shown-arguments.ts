// A person decides on what the tool will get, with its defaults filled in, and not on what the program wrote.
import { isPlainObject } from '../../core/json/value.js';
import type { Call } from '../calls/call.js';
import { snapshot, withoutAttachments } from '../calls/snapshot.js';

export function shownArguments(call: Call): unknown {
  try {
    return withoutAttachments(snapshot(call.parsed).value);
  } catch {
    return call.args; // The schema turned them into something that JSON cannot hold.
  }
}

/** A later pass parses the arguments again, and a default may have come out otherwise. This gives the values that were shown. */
export function asShown(parsed: unknown, shown: unknown): unknown {
  if (parsed instanceof Date) return typeof shown === 'string' ? new Date(shown) : parsed;
  if (Array.isArray(parsed))
    return Array.isArray(shown)
      ? shown.map((item, index) => (index in parsed ? asShown(parsed[index], item) : item))
      : parsed;
  if (isPlainObject(parsed) && isPlainObject(shown))
    return Object.fromEntries(Object.entries(parsed).map(([key, child]) => [key, asShown(child, shown[key])]));
  // Bytes and instances were shown in another form.
  return typeof parsed !== 'object' && typeof parsed === typeof shown ? shown : parsed;
}
