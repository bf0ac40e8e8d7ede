import type { Expression } from "../ir/expressions.js";
import { bool } from "../ir/types.js";

/** The condition under which an arm of `match` is taken. */
export function armCondition(subject: Expression, patterns: readonly Expression[]): Expression {
  const { span } = subject;
  const tests = patterns.map((pattern): Expression => {
    if (pattern.kind === "null" || pattern.kind === "absent")
      return { kind: "isNull", value: subject, type: bool, span };
    return { kind: "compare", operator: "==", left: subject, right: pattern, type: bool, span };
  });
  return tests.reduce((left, right) => ({ kind: "logical", operator: "or", left, right, type: bool, span }));
}
