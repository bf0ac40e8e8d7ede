/** `sort` and `group`, which end one stage of a loop and feed the next. */
import type { Expression, Variable } from "../ir/expressions.js";
import type { Aggregate, Loop, Step } from "../ir/steps.js";
import { present, type Type } from "../ir/types.js";
import { computedUnits, type Units } from "../lower/fusion/units.js";
import { bindingCode, braced } from "./blocks.js";
import { expressionCode, typedCode } from "./expressions.js";
import { Namespace } from "./names.js";
import { factsAbout, isUnreachable, pathOf } from "./narrowing.js";
import { keyCode } from "./operators.js";
import type { Scope } from "./scope.js";
import { call, camelCase, entry, isPlainName, member, propertyKey, quote } from "./text.js";
import { typeCode } from "./types.js";

/** How a stage gets its documents. */
export interface Feed {
  readonly source: string;
  readonly variables: readonly Variable[];
  /** Declares the variables that the stage uses, giving its parameter and any statements that unpack it. */
  receive(inner: Scope, used: ReadonlySet<Variable>): { parameter: string; statements: string[] };
  /** The loop's own document within one of the stage's values, for the handler. */
  documentOf(value: string): string;
}

/** The code of a step that ends a stage. */
export interface BarrierCode {
  /** The object that takes the documents, and the statement that makes it. */
  readonly name: string;
  readonly declaration: string;
  /** The statements that hand over a document. */
  add(scope: Scope): string[];
  readonly feed: Feed;
}

/** A different property name for each variable. */
function keysOf(variables: readonly Variable[]): Map<Variable, string> {
  const keys = new Namespace();
  return new Map(variables.map((variable) => [variable, keys.take(variable.name)]));
}

const pattern = (entries: readonly string[], inner: Scope): string =>
  entries.length === 0 ? inner.fresh("_value") : `{ ${entries.join(", ")} }`;

export function sortCode(
  step: Extract<Step, { kind: "sort" }>,
  carried: readonly Variable[],
  loop: Loop,
  scope: Scope,
): BarrierCode {
  const name = scope.fresh("sorter", camelCase(scope.topic, "sorter"));
  const keys = keysOf(carried);
  const typeOf = (variable: Variable): string => {
    const { module } = scope;
    if (module.writtenLists.has(variable)) return module.runtimeType("Document");
    return typeCode(variable.type, module);
  };
  const [only] = carried.length === 1 ? carried : [];
  const directions = `[${step.keys.map((key) => quote(key.descending ? "desc" : "asc")).join(", ")}]`;
  const type = only
    ? typeOf(only)
    : carried.length === 0
      ? "object"
      : `{ ${[...keys].map(([variable, key]) => `${propertyKey(key)}: ${typeOf(variable)}`).join("; ")} }`;
  return {
    name,
    declaration: `const ${name} = new ${scope.runtime("Sorter")}<${type}>(${directions}${loop.handler ? ", { keepsRaw: true }" : ""});`,
    add(inner) {
      const value = only
        ? inner.nameOf(only)
        : `{ ${[...keys].map(([variable, key]) => entry(key, inner.nameOf(variable))).join(", ")} }`;
      return [
        `${name}.add([${step.keys.map((key) => expressionCode(key.value, inner)).join(", ")}], ${value}, ${inner.run}.origin());`,
      ];
    },
    feed: {
      source: `${name}.sorted()`,
      variables: carried,
      receive(inner, used) {
        if (only)
          return { parameter: used.has(only) ? inner.declare(only) : inner.fresh(`_${only.name}`), statements: [] };
        const entries = [...keys]
          .filter(([variable]) => used.has(variable))
          .map(([variable, key]) => entry(key, inner.declare(variable)));
        return { parameter: pattern(entries, inner), statements: [] };
      },
      documentOf: (value) =>
        only === loop.variable
          ? value
          : keys.has(loop.variable)
            ? member(value, keys.get(loop.variable)!, true)
            : "undefined",
    },
  };
}

function zeroCode(type: Type, scope: Scope): string {
  const zero = (value: string): string =>
    expressionCode({ kind: "literal", type, value, span: { start: 0, end: 0 } }, scope);
  if (type.kind === "decimal") return zero(type.scale ? `0.${"0".repeat(type.scale)}` : "0");
  return type.kind === "duration" ? zero("0s") : "0";
}

/** The units of each document's value, for a sum that a fused loop keeps as a whole number. */
function summedUnits({ function: name, value, variable: { type } }: Aggregate): Units | undefined {
  const found = name === "sum" && value !== undefined ? computedUnits(value) : undefined;
  return type.kind === "decimal" && found?.scale === type.scale ? found : undefined;
}

const addUnitsCode = (total: string, units: string, scope: Scope): string =>
  `${total} = ${call(scope.runtime("addUnits", "fusion"), total, units)};`;

function sumCode(type: Type, total: string, value: string, step: Step, scope: Scope): string {
  if (type.kind === "decimal") return `${total}.plus(${value})`;
  if (type.kind === "duration") return `${total}.add(${value})`;
  return call(
    scope.runtime(type.kind === "int" ? "checkedInt" : "checkedFloat"),
    `${total} + ${value}`,
    scope.site(step.span, { detail: "sum" }),
  );
}

/** The type in which an average's values are added up. */
const averaged = ({ variable }: Aggregate): Type =>
  present(variable.type).kind === "float" ? { kind: "float" } : { kind: "decimal" };

function aggregateCode(
  aggregate: Aggregate,
  total: string,
  value: string,
  step: Step,
  scope: Scope,
): { initial: string; update?: string; trial?: string } {
  const { type } = aggregate.variable;
  const ifSet = (statement: string): string =>
    aggregate.value?.type.kind === "optional" ? `if (${value} != null) ${statement}` : statement;
  function adding(sumType: Type, before: string, totalOf: (sum: string) => string): { update: string; trial?: string } {
    const sum = sumCode(sumType, before, value, step, scope);
    return {
      update: ifSet(`${total} = ${totalOf(sum)};`),
      trial: sumType.kind === "decimal" ? undefined : ifSet(`${sum};`),
    };
  }
  switch (aggregate.function) {
    case "count":
      return { initial: "0", update: ifSet(`${total}++;`) };
    case "sum":
      if (summedUnits(aggregate)) return { initial: "0", update: addUnitsCode(total, value, scope) };
      return { initial: zeroCode(present(type), scope), ...adding(present(type), total, (sum) => sum) };
    case "avg":
      return {
        initial: `{ sum: ${zeroCode(averaged(aggregate), scope)}, count: 0 }`,
        ...adding(averaged(aggregate), `${total}.sum`, (sum) => `{ sum: ${sum}, count: ${total}.count + 1 }`),
      };
    case "min":
    case "max":
      return {
        initial: value,
        update: `${total} = ${call(scope.runtime(aggregate.function === "min" ? "lesser" : "greater"), total, value)};`,
      };
    case "first":
      return { initial: value };
    case "last":
      return { initial: value, update: `${total} = ${value};` };
    case "list": {
      const keepsNull = type.kind === "list" && type.item.kind === "optional";
      return { initial: "[]", update: keepsNull ? `${total}.push(${value});` : ifSet(`${total}.push(${value});`) };
    }
  }
}

/** The function that adds the totals of later documents to those of earlier ones, for groups that were on disk or on another thread. */
function mergeCode(step: Extract<Step, { kind: "group" }>, keys: ReadonlyMap<Variable, string>, outer: Scope): string {
  const scope = outer.closure();
  const [kept, later] = [scope.fresh("group"), scope.fresh("later")];
  const statements = step.aggregates.flatMap((aggregate) => {
    const [total, more] = [kept, later].map((name) => member(name, keys.get(aggregate.variable)!));
    const inner = scope.about(aggregate.variable.name);
    switch (aggregate.function) {
      case "count":
        return `${total} += ${more};`;
      case "sum":
        if (summedUnits(aggregate)) return addUnitsCode(total, more, inner);
        return `${total} = ${sumCode(present(aggregate.variable.type), total, more, step, inner)};`;
      case "avg":
        return `${total} = { sum: ${sumCode(averaged(aggregate), `${total}.sum`, `${more}.sum`, step, inner)}, count: ${total}.count + ${more}.count };`;
      case "list": {
        const item = inner.nested().fresh("item");
        return `for (const ${item} of ${more}) ${total}.push(${item});`;
      }
      default:
        return aggregateCode(aggregate, total, more, step, inner).update ?? [];
    }
  });
  return statements.length === 0 ? "" : `(${kept}, ${later}) => ${braced(statements)}`;
}

export function groupCode(step: Extract<Step, { kind: "group" }>, scope: Scope): BarrierCode {
  const name = scope.fresh("groups", camelCase(scope.topic, "groups"));
  const variables = [...step.keys, ...step.aggregates].map((part) => part.variable);
  const keys = keysOf(variables);
  const pairs = step.keys.length > 1 ? scope.fresh("pairs") : undefined;
  const averages = new Map(
    step.aggregates.filter((part) => part.function === "avg").map((part) => [part.variable, part]),
  );
  const inUnits = new Map(step.aggregates.map((part) => [part.variable, summedUnits(part)]));
  const members = variables.map((variable) => {
    if (inUnits.get(variable))
      return `${propertyKey(keys.get(variable)!)}: ${scope.module.runtimeType("Units", "fusion")}`;
    const average = averages.get(variable);
    const type = average
      ? `{ sum: ${typeCode(averaged(average), scope.module)}; count: number }`
      : typeCode(variable.type, scope.module);
    return `${propertyKey(keys.get(variable)!)}: ${type}`;
  });

  function add(inner: Scope): string[] {
    const statements: string[] = [];
    // Every value is computed before any total changes, so that a document that fails counts nowhere.
    const computed = (value: Expression, { name: wanted, place }: Variable): string => {
      const isPlain =
        value.type.kind !== "optional" ||
        (value.kind === "variable" && factsAbout(inner.facts, value).length === 0 && !isUnreachable(inner.facts));
      if (pathOf(value) !== undefined && isPlain) return typedCode(value, inner);
      const variable = { name: wanted, type: value.type, place };
      statements.push(bindingCode({ variable, value }, inner));
      return inner.nameOf(variable);
    };
    const keyValues = step.keys.map(({ value, variable }) => ({ code: computed(value, variable), type: value.type }));
    const values = step.aggregates.map(({ value, variable }) =>
      value === undefined ? "" : computed(inUnits.get(variable)?.units ?? value, variable),
    );
    let key =
      keyValues.length > 1
        ? keyValues.map(({ code }) => code).reduce((first, second) => `${pairs}.of(${first}, ${second})`)
        : keyCode(keyValues, inner);
    if (!isPlainName(key)) {
      const code = key;
      key = inner.fresh("key");
      statements.push(`const ${key} = ${code};`);
    }
    const group = inner.fresh("group");
    const totals = step.aggregates.map((aggregate, index) =>
      aggregateCode(
        aggregate,
        member(group, keys.get(aggregate.variable)!),
        values[index],
        step,
        inner.about(aggregate.variable.name),
      ),
    );
    const initial = [...keyValues.map(({ code }) => code), ...totals.map((total) => total.initial)].map((code, index) =>
      entry(keys.get(variables[index])!, code),
    );
    // Sums that can overflow go first, and are tried before any is kept.
    const fallible = totals.filter((total) => total.trial !== undefined);
    const updates = [
      ...fallible.slice(1).map((total) => total.trial),
      ...[...fallible, ...totals.filter((total) => total.trial === undefined)].flatMap((total) => total.update ?? []),
    ].filter((statement) => statement !== undefined);
    const found = `${name}.find(${key}) ?? ${name}.add(${key}, { ${initial.join(", ")} })`;
    return [...statements, updates.length === 0 ? `void (${found});` : `const ${group} = ${found};`, ...updates];
  }

  function receive(inner: Scope, used: ReadonlySet<Variable>): { parameter: string; statements: string[] } {
    const statements: string[] = [];
    const entries = variables
      .filter((variable) => used.has(variable))
      .map((variable) => {
        const local = inner.declare(variable);
        const average = averages.get(variable);
        const scale = inUnits.get(variable)?.scale;
        if (scale !== undefined) {
          const units = inner.fresh(`${variable.name}Units`);
          statements.push(`const ${local} = ${call(inner.runtime("decimalOfUnits", "fusion"), units, String(scale))};`);
          return entry(keys.get(variable)!, units);
        }
        if (average === undefined) return entry(keys.get(variable)!, local);
        const totals = inner.fresh(`${variable.name}Totals`);
        const quotient =
          averaged(average).kind === "float"
            ? `${totals}.sum / ${totals}.count`
            : `${totals}.sum.dividedBy(${totals}.count)`;
        statements.push(
          `const ${local} = ${variable.type.kind === "optional" ? `${totals}.count === 0 ? undefined : ` : ""}${quotient};`,
        );
        return entry(keys.get(variable)!, totals);
      });
    return { parameter: pattern(entries, inner), statements };
  }

  return {
    name,
    declaration: [
      `const ${name} = new ${scope.runtime("Groups")}<{ ${members.join("; ")} }>(${mergeCode(step, keys, scope)});`,
      ...(pairs === undefined ? [] : [`const ${pairs} = new ${scope.runtime("KeyPairs", "fusion")}();`]),
    ].join("\n"),
    add,
    feed: { source: `${name}.all()`, variables, receive, documentOf: () => "undefined" },
  };
}
