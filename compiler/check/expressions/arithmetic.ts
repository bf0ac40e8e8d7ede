/** `+ - * / %`, and the scale of their results. */
import type { Expression } from "../../ir/expressions.js";
import { decimal, duration, float, int, present, text, type Type } from "../../ir/types.js";
import { invalid, reject } from "../context.js";
import type { Scope } from "../scope.js";
import { coerce } from "../types/coerce.js";
import { demandPresent, shown } from "../types/mismatch.js";
import { isNumber, isText } from "../types/relations.js";
import { infer, type Syntax } from "./index.js";

type Operator = Extract<Expression, { kind: "arithmetic" }>["operator"];

function decimalResult(operator: Operator, left: Type, right: Type): Type {
  if (left.kind !== "decimal" || right.kind !== "decimal") return decimal;
  if (operator === "/" || left.scale === undefined || right.scale === undefined) return decimal;
  return { kind: "decimal", scale: operator === "*" ? left.scale + right.scale : Math.max(left.scale, right.scale) };
}

/** The kind of number that both sides become. */
function operandType(operator: Operator, left: Type, right: Type, wantsFloat: boolean): Type | undefined {
  const areWhole = left.kind === "int" && right.kind === "int";
  if (operator === "%") return areWhole ? int : undefined;
  if (areWhole) return operator !== "/" ? int : wantsFloat ? float : decimal;
  return left.kind === "float" || right.kind === "float" ? float : decimal;
}

function otherResult(operator: Operator, left: Type, right: Type): Type | undefined {
  if (operator === "+" && isText(left) && isText(right)) return text;
  if (operator !== "+" && operator !== "-") return undefined;
  const isMoment = left.kind === "instant" || left.kind === "datetime";
  if (right.kind === "duration" && (isMoment || left.kind === "time" || left.kind === "duration")) return left;
  return operator === "-" && isMoment && left.kind === right.kind ? duration : undefined;
}

function hintFor(operator: Operator, left: Type, right: Type): string | undefined {
  if (operator === "%") return "`%` is for whole numbers";
  if (isText(left) || isText(right)) {
    return operator === "+"
      ? 'put values into a text with "${...}"'
      : "read a number with `.toInt()` or `.toDecimal()`";
  }
  if (left.kind === "date") return "move a date with `.plus(days: n)`";
  return left.kind === "list" ? "join lists with `.concat(list)`" : undefined;
}

export function checkArithmetic(
  scope: Scope,
  syntax: Syntax<"binary">,
  operator: Operator,
  expected?: Type,
): Expression {
  const { span } = syntax;
  const wantsFloat = expected !== undefined && present(expected).kind === "float";
  const operand = (side: Syntax<"binary">["left"]): Expression =>
    demandPresent(scope, infer(scope, side, wantsFloat ? float : undefined));
  let left = operand(syntax.left);
  let right = operand(syntax.right);
  if (left.type.kind === "error" || right.type.kind === "error") return invalid(span);
  const areNumbers = isNumber(left.type) && isNumber(right.type);
  let type = areNumbers
    ? operandType(operator, left.type, right.type, wantsFloat)
    : otherResult(operator, left.type, right.type);
  if (type === undefined) {
    const message = `\`${operator}\` does not apply to ${shown(left.type)} and ${shown(right.type)}`;
    return reject(scope, "bad-operands", span, message, { hint: hintFor(operator, left.type, right.type) });
  }
  if (areNumbers) {
    left = coerce(scope, left, type);
    right = coerce(scope, right, type);
    if (left.type.kind === "error" || right.type.kind === "error") return invalid(span);
    if (type.kind === "decimal") type = decimalResult(operator, left.type, right.type);
  }
  return { kind: "arithmetic", operator, left, right, type, span };
}
