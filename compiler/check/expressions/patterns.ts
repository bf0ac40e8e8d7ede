/** The arms of `match`, as an expression or as a step. */
import { keyOf } from "../../../runtime/values/compare.js";
import type { Expression } from "../../ir/expressions.js";
import { present, type Type } from "../../ir/types.js";
import type * as tree from "../../syntax/tree.js";
import { listed, report } from "../context.js";
import { narrowedScope, type Scope } from "../scope.js";
import { coerce } from "../types/coerce.js";
import { valueOf } from "../types/literal-values.js";
import { demand, shown } from "../types/mismatch.js";
import { isOrdered, unscaled } from "../types/relations.js";
import { infer } from "./index.js";
import { checkLiteral } from "./literals.js";
import { pathsSetWith } from "./narrowing.js";

export interface Matched<Body> {
  readonly subject: Expression;
  readonly arms: { patterns: Expression[]; body: Body }[];
  readonly otherwise?: Body;
}

function checkPattern(scope: Scope, syntax: tree.Expression, type: Type): Expression | undefined {
  if (syntax.kind !== "null" && syntax.kind !== "absent")
    return checkLiteral(scope, syntax, unscaled(present(type)), "a pattern");
  const pattern = coerce(scope, infer(scope, { kind: "null", span: syntax.span }), type);
  return pattern.type.kind === "error" ? undefined : pattern;
}

/** Every value of a type, where there are few enough to list. */
function casesOf(type: Type): (string | boolean | null)[] | undefined {
  if (type.kind === "optional") return casesOf(type.inner)?.concat([null]);
  return type.kind === "union" ? [...type.members] : type.kind === "bool" ? [true, false] : undefined;
}

function checkCoverage(scope: Scope, { type, span }: Expression, covered: ReadonlySet<unknown>): void {
  const missing = casesOf(type)?.filter((value) => !covered.has(value));
  if (missing?.length === 0) return;
  const what =
    missing === undefined
      ? `every ${shown(type)}`
      : listed(
          missing.map((value) => JSON.stringify(value)),
          "or",
        );
  report(scope, "missing-case", span, `this \`match\` does not cover ${what}`, {
    hint: missing === undefined ? "add `else => ...`" : "add an arm for each, or `else => ...`",
  });
}

/** Checks that the patterns suit the subject and cover it, and each body in a scope that knows whether the subject is set. */
export function checkArms<Written, Body>(
  scope: Scope,
  syntax: { subject: tree.Expression; arms: tree.Arm<Written>[] },
  checkBody: (scope: Scope, body: Written) => Body,
): Matched<Body> {
  const given = infer(scope, syntax.subject);
  const subject = demand(scope, given, isOrdered(present(given.type)), "a text, number, date or `bool` to match");
  // As with `== null`, an arm for null may stay where a condition has ruled it out.
  const declared = subject.kind === "narrowed" ? subject.value.type : subject.type;
  const whenSet = narrowedScope(scope, pathsSetWith(subject));
  const covered = new Set<unknown>();
  const arms: Matched<Body>["arms"] = [];
  let otherwise: Body | undefined;
  let isSound = subject.type.kind !== "error";
  for (const arm of syntax.arms) {
    if (otherwise !== undefined) report(scope, "unreachable-arm", arm.span, "no arm can follow `else`");
    if (arm.patterns.length === 0) {
      otherwise = checkBody(covered.has(null) ? whenSet : scope, arm.body);
      continue;
    }
    const patterns = arm.patterns.flatMap((pattern) => checkPattern(scope, pattern, declared) ?? []);
    isSound &&= patterns.length === arm.patterns.length;
    for (const pattern of patterns) {
      const key = pattern.kind === "literal" ? keyOf(valueOf(pattern)) : null;
      if (covered.has(key))
        report(scope, "unreachable-arm", pattern.span, "an earlier pattern already takes this value");
      covered.add(key);
    }
    arms.push({ patterns, body: checkBody(patterns.some(({ kind }) => kind === "null") ? scope : whenSet, arm.body) });
  }
  if (otherwise === undefined && isSound) checkCoverage(scope, subject, covered);
  return { subject, arms, otherwise };
}
