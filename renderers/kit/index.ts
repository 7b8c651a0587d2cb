// What a renderer is built from. The package's main entry exports all of it, and the built-in
// renderers import nothing else.
export { encodeJson } from '../../src/core/json/codec.js';
export type { JsonObject, JsonValue } from '../../src/core/json/value.js';
export { PYTHON_KEYWORDS } from '../../src/core/keywords.js';
export { isIdentifier } from '../../src/core/text.js';
export type { Catalog, Field, NamedType, Notes, ObjectShape, Shape, ToolModel } from '../../src/schema/model.js';
export { type CommentStyle, commentOn, quote, textLines } from './comments.js';
export type { DeclarationOptions, PromptFacts, Renderer } from './renderer.js';
export { loadTemplate } from './template.js';
