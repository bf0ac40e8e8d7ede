import type { Expression } from "../ir/expressions.js";
import { bool, listOf } from "../ir/types.js";

/** Past this many, values read better as a list, and a chain of them would be too deep a tree. */
const MOST_COMPARISONS = 8;

/** The condition under which an arm of `match` is taken. */
export function armCondition(subject: Expression, patterns: readonly Expression[]): Expression {
  const { span } = subject;
  if (patterns.length > MOST_COMPARISONS) {
    const collection: Expression = { kind: "list", items: [...patterns], type: listOf(subject.type), span };
    return { kind: "in", item: subject, collection, type: bool, span };
  }
  const tests = patterns.map((pattern): Expression => {
    if (pattern.kind === "null" || pattern.kind === "absent")
      return { kind: "isNull", value: subject, type: bool, span };
    return { kind: "compare", operator: "==", left: subject, right: pattern, type: bool, span };
  });
  return tests.reduce((left, right) => ({ kind: "logical", operator: "or", left, right, type: bool, span }));
}
