import { isRecord } from '../../core/json/value.js';
import type { Keywords } from '../../schema/keywords.js';
import type { ApiDocument } from './document.js';
import { chooseMedia, kindOf, type Media, swaggerContent } from './media.js';
import { freeName, type Operation } from './operations.js';
import type { Style } from './styles.js';

const PLACES = ['path', 'query', 'header', 'cookie'] as const;
export type Place = (typeof PLACES)[number];

export interface Parameter extends Style {
  /** The tool's name for it. That is `name`, unless the operation has that in two places. */
  argument: string;
  name: string;
  place: Place;
  required: boolean;
  description: unknown;
  schema: unknown;
}

export interface Body extends Media {
  /** In a patch, a field that is left out stays as it is, so a null is never left out. */
  isPatch: boolean;
  required: boolean;
  description: unknown;
}

/** What a program passes to an operation. */
export interface Inputs {
  parameters: Parameter[];
  body?: Body;
}

const OWN_HEADERS = /^(accept|authorization|content-(type|length)|host|connection|transfer-encoding)$/i;
const COLLECTION_STYLES: Keywords = { ssv: 'spaceDelimited', tsv: 'tabDelimited', pipes: 'pipeDelimited' };

/** `isSupplied` tells the parameters that the host sets, which a program is not offered. */
export function readInputs(
  document: ApiDocument,
  operation: Operation,
  isSupplied: (place: Place, name: string) => boolean,
): Inputs {
  const declared = declaredParameters(document, operation);
  const body = operation.method === 'HEAD' ? undefined : readBody(document, operation, declared);
  const inPath = new Set(Array.from(operation.path.matchAll(/\{([^{}]+)\}/g), ([, name]) => name));
  const segments = operation.path.split('/');
  const stray = declared.find((node) => node.in === 'path' && segments.includes(`:${node.name}`));
  if (stray) throw document.fault(stray, 'name', `the path must have {${stray.name}} in place of :${stray.name}.`);
  const found = PLACES.flatMap((place) => {
    const here = declared.filter((node) => node.in === place);
    const nodes: Keywords[] =
      place === 'path'
        ? Array.from(inPath, (name) => here.find((node) => node.name === name) ?? { name, type: 'string' })
        : here;
    return nodes.map((node) => toParameter(document, node, place));
  }).filter(({ place, name }) => !isSupplied(place, name) && !(place === 'header' && OWN_HEADERS.test(name)));

  const taken = new Set(body ? ['body'] : []);
  for (const parameter of found.filter(({ name }) => taken.has(name) || !taken.add(name)))
    parameter.argument = freeName(`${parameter.name}_${parameter.place}`, taken);
  return { parameters: found, body };
}

/** An operation's own parameter replaces its path's of the same name and place. */
function declaredParameters(document: ApiDocument, { pathItem, node }: Operation): Keywords[] {
  const places: unknown[] = [...PLACES, ...(document.isSwagger ? ['body', 'formData'] : [])];
  const byName = new Map<string, Keywords>();
  for (const holder of [pathItem, node]) {
    const list = document.follow(holder.parameters ?? []);
    if (!Array.isArray(list)) throw document.fault(holder, 'parameters', '"parameters" must be a list.');
    for (const index of list.keys()) {
      const parameter = document.object(list, index, 'a parameter');
      const { name, in: place } = parameter;
      if (name === undefined || name === null) throw document.fault(list, index, 'this parameter has no name.');
      if (!places.includes(place))
        throw document.fault(parameter, 'in', `a parameter's "in" must be one of ${places.join(', ')}.`);
      byName.set(`${place} ${place === 'header' ? String(name).toLowerCase() : name}`, parameter);
    }
  }
  return [...byName.values()];
}

function toParameter(document: ApiDocument, node: Keywords, place: Place): Parameter {
  const name = String(node.name);
  const media = chooseMedia(document, node.content);
  const usual = place === 'path' || place === 'header' ? 'simple' : 'form';
  return {
    ...styleOf(document.isSwagger ? swaggerStyle(node) : node, usual),
    isJson: media?.kind === 'json',
    argument: name,
    name,
    place,
    required: place === 'path' || node.required === true,
    description: node.description,
    schema: media?.schema ?? node.schema ?? ownSchema(node),
  };
}

export function styleOf({ style, explode, allowReserved }: Keywords, usual: string): Style {
  const chosen = String(style ?? usual);
  return { style: chosen, explode: Boolean(explode ?? chosen === 'form'), allowReserved: allowReserved === true };
}

function swaggerStyle({ collectionFormat }: Keywords): Keywords {
  return { style: COLLECTION_STYLES[String(collectionFormat)], explode: collectionFormat === 'multi' };
}

/** In Swagger 2, a parameter holds its schema's keywords itself. */
function ownSchema(parameter: Keywords): Keywords {
  const { name: _name, in: _in, required: _required, ...schema } = parameter;
  return schema;
}

function readBody(document: ApiDocument, { node, method }: Operation, declared: Keywords[]): Body | undefined {
  const requestBody = document.isSwagger
    ? swaggerBody(declared, node.consumes ?? document.root.consumes)
    : document.object(node, 'requestBody', '"requestBody"');
  const media = chooseMedia(document, requestBody.content);
  const { required, description } = requestBody;
  return media && { ...media, isPatch: method === 'PATCH', required: required === true, description };
}

function swaggerBody(declared: Keywords[], consumes: unknown): Keywords {
  const whole = declared.find((node) => node.in === 'body');
  if (whole) return { ...whole, content: swaggerContent(consumes, whole.schema ?? {}) };
  const fields = declared.filter((node) => node.in === 'formData');
  if (fields.length === 0) return {};
  const byName = (of: (field: Keywords) => unknown): Keywords =>
    Object.fromEntries(fields.map((field) => [field.name, of(field)]));
  const required = fields.flatMap((field) => (field.required === true ? String(field.name) : []));
  const kinds = [consumes].flat().map((type) => kindOf(String(type)));
  const hasFile = fields.some(({ type, items }) => type === 'file' || (isRecord(items) && items.type === 'file'));
  const isMultipart = hasFile || (kinds.includes('multipart') && !kinds.includes('form'));
  const media = { schema: { type: 'object', properties: byName(ownSchema), required }, encoding: byName(swaggerStyle) };
  const type = isMultipart ? 'multipart/form-data' : 'application/x-www-form-urlencoded';
  return { required: required.length > 0, content: { [type]: media } };
}
