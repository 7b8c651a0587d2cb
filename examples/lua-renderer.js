// A third language: declarations as Lua Language Server annotations.
// Try it: polyptc render --tools examples/lua-renderer.js --catalog golden/catalogs/shop.json --language lua
import { commentOn, isIdentifier, quote, renderers, textLines } from 'polyptc';

const PRIMITIVES = {
  unknown: 'any',
  never: 'nil',
  null: 'nil',
  wideInteger: 'integer',
  image: 'Image',
  bytes: 'string',
};

function declarations({ tools, types }) {
  const lines = [];
  const comment = (shape) => (commentOn(shape) ? ` # ${commentOn(shape)}` : '');

  function typeOf(shape) {
    switch (shape.kind) {
      case 'literal':
        return typeof shape.value === 'string' ? quote(shape.value) : String(shape.value);
      case 'union':
        return shape.members.map(typeOf).join('|');
      case 'list':
        return shape.item.kind === 'union' ? `(${typeOf(shape.item)})[]` : `${typeOf(shape.item)}[]`;
      case 'tuple':
        return `[${shape.items.map(typeOf).join(', ')}]`;
      case 'map':
        return `table<string, ${typeOf(shape.value)}>`;
      case 'object': {
        const key = (name) => (isIdentifier(name) ? name : `[${quote(name)}]`);
        const fields = shape.fields.map(
          (field) =>
            `---@field ${key(field.name)}${field.required ? '' : '?'} ${typeOf(field.shape)}${comment(field.shape)}`,
        );
        lines.push(`---@class ${shape.name}`, ...fields, '');
        return shape.name;
      }
      case 'ref':
        return shape.name;
      default:
        return PRIMITIVES[shape.kind] ?? shape.kind;
    }
  }

  for (const { name, shape } of types) {
    const type = typeOf(shape);
    if (type !== name) lines.push(`---@alias ${name} ${type}${comment(shape)}`, '');
  }
  for (const { name, description, input, output } of tools) {
    const signature = `---@type fun(args: ${typeOf(input)}): ${typeOf(output)}`;
    lines.push(...textLines(description).map((line) => `-- ${line}`), signature, `tools[${quote(name)}] = ...`, '');
  }
  return lines.join('\n');
}

/** @type {import('polyptc').Renderer} */
export const luaRenderer = {
  language: 'lua',
  showsReturnValue: 'always',
  declarations,
  instructions: ({ index }) =>
    `Call a tool as \`tools["name"]({ key = value })\`. A failed call raises an error, which \`pcall\` catches. You see only what you print or return.${
      index ? ' Print `sdk.describe("name")` before you use a tool.' : ''
    }`,
  runCode: { description: 'Run a Lua program that calls tools.', code: 'The Lua program.' },
};

if (!renderers.languages().includes('lua')) renderers.register(luaRenderer);

// The command line loads this file as a module of tools.
export default [];
