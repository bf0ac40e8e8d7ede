import { listBuiltins } from "../../catalog/builtins/lists.js";
import type { Callable } from "../../ir/declarations.js";
import type { Binding, Expression } from "../../ir/expressions.js";
import { listOf, optional, text } from "../../ir/types.js";
import { reference } from "./rewrite.js";

const WITHOUT_NULLS = listBuiltins.find(({ name }) => name === "withoutNulls")!;

/** What a callable computes, as one expression. For `rules`, that names each rule's failure and lists those that there are. */
export function bodyOf(callable: Exclude<Callable, { kind: "extern" }>): Expression {
  if (callable.kind !== "rules") return callable.body;
  const { items, place, span } = callable;
  const type = optional(text);
  const failures: Expression[] = [];
  const bindings = items.map((item): Binding => {
    if ("variable" in item) return item;
    const { condition, message, doc } = item;
    const variable = { name: "failure", type, place };
    failures.push(reference(variable, span));
    const consequent: Expression = { kind: "null", type, span };
    return { variable, doc, value: { kind: "if", condition, consequent, alternative: message, type, span } };
  });
  const receiver: Expression = { kind: "list", items: failures, type: listOf(type), span };
  const result: Expression = {
    kind: "builtin",
    builtin: WITHOUT_NULLS,
    receiver,
    arguments: [],
    type: listOf(text),
    span,
  };
  return { kind: "block", bindings, result, type: result.type, span };
}
