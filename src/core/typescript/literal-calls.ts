import type { AnyNode, CallExpression, Program } from 'acorn';
import { simple } from 'acorn-walk';
import type { JsonValue } from '../json/value.js';
import { SURVEY_LIMITS, type Survey, type SurveyedCall } from '../protocol/survey.js';
import type { CompileOptions } from './compile.js';
import { nameOf } from './flow.js';
import { findUnguarded } from './unguarded.js';

/** With one of these, a program can bind a name without saying so, or survive what it throws. */
const REFLECTIVE =
  /\b(?:globalThis|global|eval|Function|runInThisContext|uncaughtException\w*|unhandledRejection)\b|["'`]\.\.?\/.*\.[cm]?[jt]s["'`]/;
/** `typeof`, or a namespace that is named and not called. */
const PROBE = /\btypeof\b|\b(?:tools|sdk)\b(?!(?:\.[\w$]+|\[[^\]]*\])\()/;
const EXIT = /\bexit\b(?!\([1-9]\))/;

/** A program's literal calls, and the names that it does not bind. Only its worker knows which of those exist. */
export function surveyCalls(
  tree: Program,
  code: string,
  { hasFunction, isGlobal }: CompileOptions,
): Survey | undefined {
  if (code.length > SURVEY_LIMITS.programChars || REFLECTIVE.test(code)) return undefined;
  const bound = countBindings(tree);
  const exitAt = code.search(EXIT);
  const exiting = exitAt < 0 ? -1 : tree.body.findIndex(({ end }) => end > exitAt);
  // A function that is declared further down can be called from the first line.
  if (exitAt >= 0 && tree.body.slice(exiting).some((node) => /^(Function|Export|Import)/.test(node.type)))
    return undefined;
  const body = exiting < 0 ? tree.body : tree.body.slice(0, exiting);
  const unguarded = findUnguarded(body, {
    isBoundOnce: (name) => bound.get(name) === 1,
    isProbe: ({ start, end }) => PROBE.test(code.slice(start, end)),
    mayExit: exitAt >= 0,
  });
  const lineEnds = Array.from(code.matchAll(/\n/g), ({ index }) => index);
  const lineOf = ({ start }: AnyNode): number => lineEnds.findLastIndex((end) => end < start) + 2;

  const calls = [...unguarded.members].flatMap(([callee, call]) => {
    const namespace = nameOf(callee.object) ?? '';
    const name = callee.computed ? literalOf(callee.property) : nameOf(callee.property);
    if (typeof name !== 'string' || bound.has(namespace) || hasFunction(namespace, name) === undefined) return [];
    return { line: lineOf(callee), namespace, name, computed: [], ...(call && argumentsOf(call)) };
  });
  const names = [...unguarded.names]
    .filter(
      ({ name }) => !bound.has(name) && !isGlobal(name) && hasFunction(name, '') === undefined && name !== 'arguments',
    )
    .slice(0, SURVEY_LIMITS.entries)
    .map((node) => ({ line: lineOf(node), name: node.name, isModule: false }));
  return { calls: calls.slice(0, SURVEY_LIMITS.entries), names };
}

/** How often each name is declared or assigned to, in any scope. */
function countBindings(tree: Program): Map<string, number> {
  const counts = new Map<string, number>();
  const count = ({ name }: { name: string }): void => void counts.set(name, (counts.get(name) ?? 0) + 1);
  simple(tree, { VariablePattern: count } as object);
  for (const node of tree.body)
    if (node.type === 'ImportDeclaration') for (const { local } of node.specifiers) count(local);
  return counts;
}

function argumentsOf({ arguments: given }: CallExpression): Partial<SurveyedCall> {
  const [only] = given;
  if (only === undefined) return { arguments: {} };
  if (given.length > 1) return {};
  if (only.type === 'Literal') return { arguments: literalOf(only) ?? undefined };
  const fields = fieldsOf(only);
  if (fields === undefined) return {};
  const values = [...fields]
    .filter(([, node]) => nameOf(node) !== 'undefined')
    .map(([key, node]) => [key, literalOf(node)] as const);
  return {
    arguments: Object.fromEntries(values.filter(([, value]) => value !== undefined)) as JsonValue,
    computed: values.flatMap(([key, value]) => (value === undefined ? key : [])),
  };
}

/** Nothing unless it is an object all of whose keys are written out. */
function fieldsOf(node: AnyNode): Map<string, AnyNode> | undefined {
  if (node.type !== 'ObjectExpression') return undefined;
  const fields = new Map<string, AnyNode>();
  for (const property of node.properties) {
    if (property.type !== 'Property' || property.computed) return undefined;
    const key = nameOf(property.key) ?? literalOf(property.key);
    if (typeof key !== 'string' || key === '__proto__' || key === 'toJSON') return undefined;
    fields.set(key, property.value);
  }
  return fields;
}

function literalOf(node: AnyNode | null): JsonValue | undefined {
  switch (node?.type) {
    case 'Literal': {
      const { value, raw } = node;
      const isNumber = typeof value === 'number' && value < 2 ** 53;
      return isNumber || typeof value === 'string' || typeof value === 'boolean'
        ? value
        : raw === 'null'
          ? null
          : undefined;
    }
    case 'TemplateLiteral':
      return node.expressions.length === 0 ? (node.quasis[0]?.value.cooked ?? undefined) : undefined;
    case 'UnaryExpression': {
      const value = node.operator === '-' && literalOf(node.argument);
      return typeof value === 'number' && value !== 0 ? -value : undefined;
    }
    case 'ArrayExpression': {
      const items = node.elements.map(literalOf);
      return items.includes(undefined) ? undefined : (items as JsonValue[]);
    }
    case 'ObjectExpression': {
      const fields = fieldsOf(node);
      const entries = fields && Array.from(fields, ([key, value]) => [key, literalOf(value)]);
      return entries?.every(([, value]) => value !== undefined) ? Object.fromEntries(entries) : undefined;
    }
    default:
      return undefined;
  }
}
