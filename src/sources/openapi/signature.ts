import { isRecord } from '../../core/json/value.js';
import { type Keywords, PATCH_KEYWORD } from '../../schema/keywords.js';
import type { ApiDocument } from './document.js';
import type { Body, Inputs } from './inputs.js';
import { chooseMedia, type Media, swaggerContent } from './media.js';
import type { Operation } from './operations.js';
import { BYTES, BYTES_OR_TEXT, type Converted, SchemaConverter } from './schemas.js';

/** What each successful status comes with, by its key in `responses`. Nothing, if the document names no content. */
type Successes = ReadonlyMap<string, Media | undefined>;

export function readSuccesses(document: ApiDocument, { node }: Operation): Successes {
  const responses = document.object(node, 'responses', '"responses"');
  const listed = Object.keys(responses).filter((status) => status.startsWith('2'));
  return new Map(
    (listed.length === 0 && 'default' in responses ? ['default'] : listed.sort()).map((status) => {
      const { content, schema }: Keywords = Object(document.follow(responses[status]));
      const produces = node.produces ?? document.root.produces;
      return [status.toUpperCase(), chooseMedia(document, schema ? swaggerContent(produces, schema) : content)];
    }),
  );
}

/** Makes the schemas of a document's tools. */
export class Signatures {
  readonly #request: SchemaConverter;
  readonly #multipart: SchemaConverter;
  readonly #merge: SchemaConverter;
  readonly #response: SchemaConverter;

  constructor(document: ApiDocument) {
    this.#request = new SchemaConverter(document, 'request');
    this.#multipart = new SchemaConverter(document, 'multipart');
    this.#merge = new SchemaConverter(document, 'merge');
    this.#response = new SchemaConverter(document, 'response');
  }

  parameters({ parameters, body }: Inputs): Keywords {
    const fields = parameters.map(({ argument, name, place, schema, description, required }) => {
      const origin = argument === name ? '' : `The ${place} parameter ${JSON.stringify(name)}. `;
      return { argument, required, description: origin + textOf(description), ...this.#request.convert(schema) };
    });
    const $defs = this.#request.definitionsOf(fields);
    if (body) {
      const isMerge = /^application\/merge-patch\+json/i.test(body.type);
      const converter = body.kind === 'multipart' ? this.#multipart : isMerge ? this.#merge : this.#request;
      const converted = bodySchema(body, converter);
      const type = body.kind === 'text' || body.kind === 'bytes' ? `Sent as ${body.type}. ` : '';
      const description = type + textOf(body.description);
      const isPatch = body.isPatch && body.kind !== 'text' && body.kind !== 'bytes' && isRecord(converted.schema);
      const schema = isPatch ? { ...Object(converted.schema), [PATCH_KEYWORD]: true } : converted.schema;
      fields.push({ argument: 'body', required: body.required, description, ...converted, schema });
      Object.assign($defs, converter.definitionsOf([converted]));
    }
    const properties = fields.map(({ argument, schema, description }) => [
      argument,
      description && isRecord(schema) ? { ...schema, description } : schema,
    ]);
    return {
      type: 'object',
      properties: Object.fromEntries(properties),
      required: fields.flatMap(({ argument, required }) => (required ? argument : [])),
      additionalProperties: false,
      ...unlessEmpty($defs),
    };
  }

  output({ method }: Operation, successes: Successes): Keywords | undefined {
    if (method === 'HEAD') return { type: 'null' };
    const hasContent = [...successes.values()].some(Boolean);
    const parts = Array.from(successes, ([status, media]) => {
      // Many documents leave out the content of a response that has some.
      if (media === undefined) return hasContent || /^20[45]$/.test(status) ? plain({ type: 'null' }) : undefined;
      if (media.kind !== 'json')
        return plain(media.kind === 'text' || media.kind === 'form' ? { type: 'string' } : BYTES);
      return media.schema === undefined ? undefined : this.#response.convert(media.schema);
    });
    const typed = parts.filter((part) => part !== undefined);
    if (typed.length === 0 || typed.length < parts.length) return undefined;
    const [only, ...others] = typed.map(({ schema }) => schema);
    const schema = others.length === 0 && isRecord(only) ? only : { anyOf: [only, ...others] };
    return { ...schema, ...unlessEmpty(this.#response.definitionsOf(typed)) };
  }
}

function bodySchema({ kind, schema }: Body, converter: SchemaConverter): Converted {
  if (kind === 'text' || kind === 'bytes') return plain(BYTES_OR_TEXT);
  return converter.convert(schema ?? (kind === 'json' ? {} : { type: 'object' }));
}

/** Some documents keep a description in a file of its own, behind a `$ref`. */
function textOf(description: unknown): string {
  return typeof description === 'string' ? description : '';
}

function plain(schema: Keywords): Converted {
  return { schema, uses: new Set() };
}

function unlessEmpty($defs: Keywords): Keywords {
  return Object.keys($defs).length === 0 ? {} : { $defs };
}
