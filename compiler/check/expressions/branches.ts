/** `if` and `match` as values. */
import type { Expression } from "../../ir/expressions.js";
import { bool, type Type } from "../../ir/types.js";
import { invalid, reject } from "../context.js";
import { narrowedScope, type Scope } from "../scope.js";
import { coerce, sharedType } from "../types/coerce.js";
import { check, infer, type Syntax } from "./index.js";
import { pathsSetWhen } from "./narrowing.js";
import { checkArms } from "./patterns.js";

function textsOf(value: Expression): readonly string[] | undefined {
  if (value.type.kind === "union") return value.type.members;
  return value.kind === "literal" && value.type.kind === "text" ? [String(value.value)] : undefined;
}

/** A choice among text literals is a union, so that a name for it can go on to fill a union's field. */
function branchType(scope: Scope, branches: Expression[], expected?: Type): Type {
  const texts = branches.map(textsOf);
  if (expected !== undefined || !texts.every((members) => members !== undefined))
    return sharedType(scope, branches, expected);
  return { kind: "union", members: [...new Set(texts.flat())] };
}

export function checkIf(scope: Scope, syntax: Syntax<"if">, expected?: Type): Expression {
  const { span } = syntax;
  const condition = check(scope, syntax.condition, bool);
  const first = infer(narrowedScope(scope, pathsSetWhen(condition, true)), syntax.consequent, expected);
  if (syntax.alternative === undefined) {
    return reject(scope, "missing-else", span, "an `if` that gives a value needs an `else`", {
      hint: "add `else { ... }`; for an optional value, `else { null }` or `else { absent }`",
    });
  }
  const second = infer(narrowedScope(scope, pathsSetWhen(condition, false)), syntax.alternative, expected);
  const type = branchType(scope, [first, second], expected);
  const [consequent, alternative] = [first, second].map((branch) => coerce(scope, branch, type));
  return { kind: "if", condition, consequent, alternative, type, span };
}

export function checkMatch(scope: Scope, syntax: Syntax<"match">, expected?: Type): Expression {
  const { subject, arms, otherwise } = checkArms(scope, syntax, (inner, body) => infer(inner, body, expected));
  const branches = arms.map((arm) => arm.body).concat(otherwise ?? []);
  if (branches.length === 0) return invalid(syntax.span);
  const type = branchType(scope, branches, expected);
  return {
    kind: "match",
    subject,
    arms: arms.map(({ patterns, body }) => ({ patterns, value: coerce(scope, body, type) })),
    otherwise: otherwise && coerce(scope, otherwise, type),
    type,
    span: syntax.span,
  };
}
