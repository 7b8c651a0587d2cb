import { isRecord } from '../../core/json/value.js';
import type { Keywords } from '../../schema/keywords.js';
import { isOnlyReference, type Located, locate, resourceOf, splitReference } from '../../schema/references.js';
import type { Violation } from '../violations.js';
import { arrayChecks } from './arrays.js';
import { candidateFinder } from './candidates.js';
import { ANYTHING, allOf, type Check, fail, holds, isNumeric, newPass, type Pass } from './check.js';
import { combinationChecks, withUnevaluated } from './combinations.js';
import { entriesOf, objectChecks } from './objects.js';
import { remembering } from './remember.js';
import { literalChecks, numberChecks, stringChecks, typeCheck } from './scalars.js';

/** What each `$dynamicRef` means on one way into a schema, and what has been compiled for that. */
interface Scope {
  anchors: ReadonlyMap<string, Located>;
  checks: Map<unknown, Check>;
  targets: Map<unknown, Check>;
  inner: Map<object, Scope>;
}

const NOTHING: Check = (_, pass) => fail(pass, 'no value is allowed');
const MOST_HOPS = 8;
const validators = new WeakMap<object, JsonValidator>();

export function jsonValidator(schema: unknown): JsonValidator {
  if (!isRecord(schema)) return new JsonValidator(schema === false ? { allOf: [false] } : {});
  const validator = validators.get(schema) ?? new JsonValidator(schema);
  validators.set(schema, validator);
  return validator;
}

/**
 * Validates against a JSON Schema of any draft, in time linear in the value. A rule that cannot be checked is
 * left out by itself, so that the tool stays callable and the other rules hold. Ajv does not serve: it finds one
 * violation or all of them, takes exponential time on recursive unions, and sees integers only as doubles.
 */
export class JsonValidator {
  readonly #top = newScope(new Map());
  readonly #finders = new Map<unknown[], (value: unknown) => unknown[]>();

  constructor(readonly root: Keywords) {}

  /** It stops looking once it has more than can be listed. */
  violations(value: unknown): Violation[] {
    const check = this.#compile(this.root, this.#top);
    const pass = newPass();
    if (check(value, pass)) return [];
    pass.violations = [];
    check(value, pass);
    return pass.violations.length > 0 ? pass.violations : [{ path: [], message: 'does not match the schema' }];
  }

  /** Whether a value meets one part of the schema. Questions about one value share a pass. */
  accepts(part: unknown, value: unknown, pass: Pass): boolean {
    return holds(this.#compile(part, this.#top), value, pass);
  }

  /** What gives the branches of a union that a value may meet. */
  candidatesAmong(branches: unknown[]): (value: unknown) => unknown[] {
    const finder = this.#finders.get(branches) ?? candidateFinder(this.root, branches);
    this.#finders.set(branches, finder);
    return finder;
  }

  /** Whether a value is of a part's type and has its tags, so that it was probably meant for it. */
  resembles(part: unknown, value: unknown, hops = 0): boolean {
    if (!isRecord(part) || hops > MOST_HOPS) return part !== false;
    const pass = newPass();
    if (typeCheck(part)?.(value, pass) === false) return false;
    if (typeof part.$ref === 'string' && !this.resembles(locate(this.root, part.$ref, part)?.schema, value, hops + 1))
      return false;
    return entriesOf(part.properties).every(([key, field]) => {
      const isTag = isRecord(field) && (field.const !== undefined || Object(field.enum).length === 1);
      return !isTag || !isRecord(value) || !Object.hasOwn(value, key) || this.accepts(field, value[key], pass);
    });
  }

  #compile(schema: unknown, outer: Scope): Check {
    if (!isRecord(schema)) return schema === false ? NOTHING : ANYTHING;
    const scope = this.#enter(schema, outer);
    const check = scope.checks.get(schema) ?? this.#build(schema, scope);
    scope.checks.set(schema, check);
    return check;
  }

  #build(schema: Keywords, scope: Scope): Check {
    const check = isOnlyReference(this.root, schema)
      ? allOf(this.#references(schema, scope))
      : this.#rules(schema, scope);
    return schema.nullable === true
      ? (value, pass, evaluated) => value === null || check(value, pass, evaluated)
      : check;
  }

  #rules(schema: Keywords, scope: Scope): Check {
    const compile = (part: unknown): Check => this.#compile(part, scope);
    const checks = [
      ...literalChecks(schema),
      ...only(isNumeric, numberChecks(schema)),
      ...only((value) => typeof value === 'string', stringChecks(schema)),
      ...only(Array.isArray, arrayChecks(schema, compile)),
      ...only(isRecord, objectChecks(schema, compile)),
      ...this.#references(schema, scope),
      ...combinationChecks(schema, compile, this),
    ];
    const type = typeCheck(schema);
    return withUnevaluated(allOf(type ? [type, ...checks] : checks), schema, compile);
  }

  #references(schema: Keywords, scope: Scope): Check[] {
    return ['$ref', '$dynamicRef', '$recursiveRef'].flatMap((keyword) => {
      const ref = schema[keyword];
      if (typeof ref !== 'string') return [];
      let target = locate(this.root, ref, schema)?.schema;
      const [, name] = splitReference(ref);
      if (keyword !== '$ref' && target && resourceOf(this.root, target).dynamicAnchors.get(name)?.schema === target)
        target = scope.anchors.get(name)?.schema ?? target;
      const check = scope.targets.get(target) ?? remembering(() => this.#compile(target, scope));
      scope.targets.set(target, check);
      return [check];
    });
  }

  /** The outermost resource that has a dynamic anchor decides what it means. */
  #enter(schema: Keywords, outer: Scope): Scope {
    const { dynamicAnchors } = resourceOf(this.root, schema);
    if ([...dynamicAnchors.keys()].every((name) => outer.anchors.has(name))) return outer;
    const scope = outer.inner.get(dynamicAnchors) ?? newScope(new Map([...dynamicAnchors, ...outer.anchors]));
    outer.inner.set(dynamicAnchors, scope);
    return scope;
  }
}

function newScope(anchors: Scope['anchors']): Scope {
  return { anchors, checks: new Map(), targets: new Map(), inner: new Map() };
}

/** A keyword says nothing of values of other types than its own. */
function only<Value>(isType: (value: unknown) => value is Value, checks: Check<Value>[]): Check[] {
  const check = allOf(checks);
  return checks.length === 0 ? [] : [(value, pass, evaluated) => !isType(value) || check(value, pass, evaluated)];
}
