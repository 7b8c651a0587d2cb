/** Writes calls as a model would, from the declarations' text. */
function python(value) {
  if (Array.isArray(value))
    return value.isTuple ? `(${value.map((item) => `${python(item)},`).join('')})` : `[${value.map(python)}]`;
  if (value === null || typeof value === 'boolean') return { null: 'None', true: 'True', false: 'False' }[value];
  return typeof value === 'object'
    ? `{${Object.entries(value).map(([key, item]) => `${JSON.stringify(key)}: ${python(item)}`)}}`
    : JSON.stringify(value);
}

export const writeCall = {
  python(declarations, name, args) {
    const indexed = declarations
      .split('\n')
      .find((line) => line.includes(`name: Literal[${JSON.stringify(name)}]) ->`));
    const attribute = [name, `${name}_`, name.replace(/\W/g, '_'), `_${name}`].find((candidate) =>
      declarations.includes(`async def ${candidate}(`),
    );
    const header = indexed
      ? `class ${/_Tool\d+/.exec(indexed)}(Protocol):\n async def __call__(`
      : `async def ${attribute}(`;
    const takesDict = declarations.includes(`${header}self, args:`);
    const written = takesDict
      ? python(args)
      : Object.entries(args)
          .map(([key, value]) => `${key}=${python(value)}`)
          .join(', ');
    return `await tools${indexed ? `[${JSON.stringify(name)}]` : `.${attribute}`}(${written})`;
  },
  typescript: (_, name, args) =>
    `await tools[${JSON.stringify(name)}](${JSON.stringify(args).replaceAll('"__proto__":', '["__proto__"]:')})`,
};
