/** Visits the parts of expressions and steps. */
import type { Expression, Variable } from "./expressions.js";
import type { Effect, Step } from "./steps.js";

const given = <T>(...values: (T | undefined)[]): T[] => values.filter((value) => value !== undefined);

/** Whether a step's source is an effect rather than a value. */
export function isEffect(source: Expression | Effect): source is Effect {
  return source.kind === "operation" || source.kind === "process" || source.kind === "changes";
}

/** The expressions directly inside an expression, in the order in which they are evaluated. */
export function childrenOf(node: Expression): Expression[] {
  switch (node.kind) {
    case "literal":
    case "null":
    case "absent":
    case "variable":
    case "constant":
    case "state":
    case "env":
      return [];
    case "template":
      return node.parts.flatMap((part) => (typeof part === "string" ? [] : [part.value]));
    case "list":
      return node.items;
    case "record":
      return node.fields.map((field) => field.value);
    case "field":
      return [node.target];
    case "item":
      return [node.target, node.key];
    case "ifPresent":
      return [node.value, node.body];
    case "required":
    case "narrowed":
    case "isNull":
    case "try":
    case "not":
    case "negate":
    case "convert":
      return [node.value];
    case "coalesce":
      return [node.value, node.fallback];
    case "logical":
    case "arithmetic":
    case "compare":
      return [node.left, node.right];
    case "in":
      return [node.item, node.collection];
    case "if":
      return [node.condition, node.consequent, node.alternative];
    case "match":
      return given(node.subject, ...node.arms.map((arm) => arm.value), node.otherwise);
    case "block":
      return [...node.bindings.map((binding) => binding.value), node.result];
    case "lambda":
      return [node.body];
    case "call":
    case "helper":
      return given(...node.arguments);
    case "builtin":
      return given(node.receiver, ...node.arguments);
    case "decode":
      return [node.source];
    case "context":
      return given(node.argument);
  }
}

/** An expression and everything inside it. */
export function descendants(root: Expression): Expression[] {
  const found = [root];
  for (let index = 0; index < found.length; index++) {
    for (const child of childrenOf(found[index])) found.push(child);
  }
  return found;
}

function argumentsOf(source: Expression | Effect): Expression[] {
  if (!isEffect(source)) return [source];
  return source.kind === "changes" ? [source.name, source.records, source.key] : given(...source.arguments);
}

/** The effect of a step that has one. */
export function effectOf(step: Step): Effect | undefined {
  if (step.kind === "effect") return step.effect;
  return step.kind === "for" && isEffect(step.source) ? step.source : undefined;
}

/** The expressions that a step evaluates itself, leaving out those of the steps inside it. */
export function expressionsOf(step: Step): Expression[] {
  switch (step.kind) {
    case "let":
    case "yield":
    case "set":
      return [step.value];
    case "effect":
      return argumentsOf(step.effect);
    case "for":
      return given(...argumentsOf(step.source), step.parallel);
    case "where":
    case "if":
      return [step.condition];
    case "match":
      return [step.subject];
    case "check":
      return [step.failures];
    case "try":
      return given(step.retries, step.wait);
    case "notify":
    case "fail":
    case "abort":
      return [step.message];
    case "respond":
      return given(step.status, step.body);
    case "sort":
      return step.keys.map((key) => key.value);
    case "distinct":
      return step.keys;
    case "limit":
      return [step.count];
    case "group":
      return given(...step.keys.map((key) => key.value), ...step.aggregates.map((aggregate) => aggregate.value));
    case "skip":
    case "transaction":
      return [];
  }
}

/** The blocks directly inside a step, handlers included. */
export function blocksOf(step: Step): Step[][] {
  switch (step.kind) {
    case "for":
    case "try":
      return given(step.body, step.handler?.body);
    case "if":
      return [step.consequent, step.alternative];
    case "match":
      return given(...step.arms.map((arm) => arm.body), step.otherwise);
    case "check":
      return given(step.handler?.body);
    case "transaction":
      return [step.body];
    default:
      return [];
  }
}

/** Steps and all the steps inside them, in source order. */
export function allSteps(steps: readonly Step[]): Step[] {
  const found: Step[] = [];
  const visit = (step: Step): void => {
    found.push(step);
    for (const block of blocksOf(step)) block.forEach(visit);
  };
  steps.forEach(visit);
  return found;
}

/** Every expression in some steps, at any depth. */
export function allExpressions(steps: readonly Step[]): Expression[] {
  const found: Expression[] = [];
  for (const step of allSteps(steps)) {
    for (const root of expressionsOf(step)) for (const node of descendants(root)) found.push(node);
  }
  return found;
}

/** The variables that some expressions refer to. */
export function variablesIn(expressions: readonly Expression[]): Set<Variable> {
  return new Set(expressions.filter((node) => node.kind === "variable").map((node) => node.variable));
}

/** The variable that a step names for the steps after it. */
export function variableOf(step: Step): Variable | undefined {
  if (step.kind === "let" || step.kind === "effect") return step.variable;
  return step.kind === "for" ? step.gathers : undefined;
}

/** Whether the steps after this one are never reached. */
export function endsDocument(step: Step): boolean {
  if (step.kind === "if" || step.kind === "match") return blocksOf(step).every((block) => block.some(endsDocument));
  return step.kind === "skip" || step.kind === "fail" || step.kind === "abort" || step.kind === "respond";
}
