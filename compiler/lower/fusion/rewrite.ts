/** Copies expressions and steps with some of their parts replaced. */
import type { Expression, Variable } from "../../ir/expressions.js";
import type { Effect, Handler, Step } from "../../ir/steps.js";
import { isEffect } from "../../ir/walk.js";
import type { Span } from "../../syntax/source.js";

export type Node<Kind> = Extract<Expression, { kind: Kind }>;
export type For = Extract<Step, { kind: "for" }>;
export type Change = (node: Expression) => Expression;

/** A hole's value, changed. It keeps its span, at which a failure to escape it points. */
function keepingSpan(value: Expression, change: Change): Expression {
  const result = change(value);
  const { type, span } = value;
  const hasMoved = result.span.start !== span.start || result.span.end !== span.end;
  return hasMoved ? { kind: "block", bindings: [], result, type, span } : result;
}

/** An expression with each of its direct children changed. */
export function mapChildren(node: Expression, change: Change): Expression {
  const each = (nodes: (Expression | undefined)[]): (Expression | undefined)[] =>
    nodes.map((child) => child && change(child));
  switch (node.kind) {
    case "literal":
    case "null":
    case "absent":
    case "variable":
    case "constant":
    case "state":
    case "env":
      return node;
    case "template":
      return {
        ...node,
        parts: node.parts.map((part) =>
          typeof part === "string"
            ? part
            : { ...part, value: part.escape === "none" ? change(part.value) : keepingSpan(part.value, change) },
        ),
      };
    case "list":
      return { ...node, items: node.items.map(change) };
    case "record":
      return { ...node, fields: node.fields.map((part) => ({ ...part, value: change(part.value) })) };
    case "field":
      return { ...node, target: change(node.target) };
    case "item":
      return { ...node, target: change(node.target), key: change(node.key) };
    case "ifPresent":
      return { ...node, value: change(node.value), body: change(node.body) };
    case "required":
    case "narrowed":
    case "isNull":
    case "try":
    case "not":
    case "negate":
    case "convert":
      return { ...node, value: change(node.value) };
    case "coalesce":
      return { ...node, value: change(node.value), fallback: change(node.fallback) };
    case "logical":
    case "arithmetic":
    case "compare":
      return { ...node, left: change(node.left), right: change(node.right) };
    case "in":
      return { ...node, item: change(node.item), collection: change(node.collection) };
    case "if":
      return {
        ...node,
        condition: change(node.condition),
        consequent: change(node.consequent),
        alternative: change(node.alternative),
      };
    case "match":
      return {
        ...node,
        subject: change(node.subject),
        arms: node.arms.map((arm) => ({ ...arm, value: change(arm.value) })),
        otherwise: node.otherwise && change(node.otherwise),
      };
    case "block":
      return {
        ...node,
        bindings: node.bindings.map((binding) => ({ ...binding, value: change(binding.value) })),
        result: change(node.result),
      };
    case "lambda":
      return { ...node, body: change(node.body) };
    case "call":
      return { ...node, arguments: node.arguments.map(change) };
    case "helper":
      return { ...node, arguments: each(node.arguments) };
    case "builtin":
      return { ...node, receiver: change(node.receiver), arguments: each(node.arguments) };
    case "decode":
      return { ...node, source: change(node.source) };
    case "context":
      return { ...node, argument: node.argument && change(node.argument) };
  }
}

/** Applies a change to every node, the innermost first. */
export function everywhere(change: Change): Change {
  const visit: Change = (node) => change(mapChildren(node, visit));
  return visit;
}

function mapEffect(effect: Effect, change: Change): Effect {
  if (effect.kind === "changes")
    return { ...effect, name: change(effect.name), records: change(effect.records), key: change(effect.key) };
  return { ...effect, arguments: effect.arguments.map((argument) => argument && change(argument)) };
}

/** A step with its own expressions changed, and not those of the steps inside it. */
export function mapExpressions(step: Step, change: Change): Step {
  switch (step.kind) {
    case "let":
    case "yield":
    case "set":
      return { ...step, value: change(step.value) };
    case "effect":
      return { ...step, effect: mapEffect(step.effect, change) };
    case "for": {
      const source = isEffect(step.source) ? mapEffect(step.source, change) : change(step.source);
      return { ...step, source, parallel: step.parallel && change(step.parallel) };
    }
    case "where":
    case "if":
      return { ...step, condition: change(step.condition) };
    case "match":
      return { ...step, subject: change(step.subject) };
    case "check":
      return { ...step, failures: change(step.failures) };
    case "try":
      return { ...step, retries: step.retries && change(step.retries), wait: step.wait && change(step.wait) };
    case "notify":
    case "fail":
    case "abort":
      return { ...step, message: change(step.message) };
    case "respond":
      return { ...step, status: change(step.status), body: step.body && change(step.body) };
    case "sort":
      return { ...step, keys: step.keys.map((key) => ({ ...key, value: change(key.value) })) };
    case "distinct":
      return { ...step, keys: step.keys.map(change) };
    case "limit":
      return { ...step, count: change(step.count) };
    case "group":
      return {
        ...step,
        keys: step.keys.map((key) => ({ ...key, value: change(key.value) })),
        aggregates: step.aggregates.map((part) => ({ ...part, value: part.value && change(part.value) })),
      };
    default:
      return step;
  }
}

/** A step with each block that is directly inside it changed. */
export function mapBlocks(step: Step, change: (steps: Step[]) => Step[]): Step {
  const handling = <Kind extends Handler>(handler: Kind | undefined): Kind | undefined =>
    handler && { ...handler, body: change(handler.body) };
  switch (step.kind) {
    case "for":
      return { ...step, body: change(step.body), handler: handling(step.handler) };
    case "try":
      return { ...step, body: change(step.body), handler: handling(step.handler) };
    case "if":
      return { ...step, consequent: change(step.consequent), alternative: change(step.alternative) };
    case "match":
      return {
        ...step,
        arms: step.arms.map((arm) => ({ ...arm, body: change(arm.body) })),
        otherwise: step.otherwise && change(step.otherwise),
      };
    case "check":
      return { ...step, handler: handling(step.handler) };
    case "transaction":
      return { ...step, body: change(step.body) };
    default:
      return step;
  }
}

/** Steps, and all those inside them, each changed before its blocks are. */
export function mapSteps(steps: readonly Step[], change: (step: Step) => Step): Step[] {
  return steps.map((step) => mapBlocks(change(step), (block) => mapSteps(block, change)));
}

/** Steps with a change made to the root of each expression in them, at any depth. */
export const mapRoots = (steps: readonly Step[], change: Change): Step[] =>
  mapSteps(steps, (step) => mapExpressions(step, change));

/** A use of a variable. */
export const reference = (variable: Variable, span: Span): Expression => ({
  kind: "variable",
  variable,
  type: variable.type,
  span,
});

/** The variable that a path of required fields starts from, if the expression is one. */
export function rootOf(node: Expression): Variable | undefined {
  if (node.kind === "variable") return node.variable;
  if (node.kind === "narrowed") return rootOf(node.value);
  return node.kind === "field" && !node.optional ? rootOf(node.target) : undefined;
}
