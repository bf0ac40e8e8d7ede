/** Operators, and what follows a value: members, calls and indexes. */
import { choice, type Parser, type Rule, rule } from "../parser.js";
import { quoted, replaceable, spanOf } from "../problem.js";
import { stringParts } from "../string-parts.js";
import * as T from "../tokens.js";
import type { Argument, BinaryOperator, Expression, Name, Text } from "../tree.js";
import { missingName, name, nameOf } from "./names.js";
import { bracketed } from "./sequences.js";
import { primary } from "./values.js";
import { precedence, precedenceOf } from "../precedence.js";

/** Stands where a value is lacking. */
export const missing = (p: Parser): Expression => ({ kind: "missing", span: p.gap });

const colonHints = new Map([
  [T.CloseParen, "a lambda's parameters have no types: `(item, index) => …`"],
  [T.CloseSquare, "take a part with `.slice(from, to)`"],
]);

/** The expression inside a bracket that has been opened, and the bracket's end. */
export function enclosed(p: Parser, closer: typeof T.CloseParen): Expression {
  const { setting } = p;
  p.setting = "free";
  p.depth++;
  const value = expression(p);
  p.depth--;
  p.setting = setting;
  if (!p.at(closer)) p.expected(quoted(closer.LABEL ?? ""), p.at(T.Colon) ? colonHints.get(closer) : undefined);
  p.skipUntil(() => false);
  p.expect(closer);
  return value;
}

/** A string. In a `template`, `<1>` and `{1}` are placeholders. */
export const text: Rule<Text, [template?: boolean]> = rule("text", (p, template = false) => {
  const token = p.take(T.TextStart);
  const { shape } = token;
  const values: Expression[] = [];
  p.repeat(() => {
    if (p.take(T.HoleOpen).reported) p.recovering = true;
    values.push(enclosed(p, T.HoleClose));
  });
  p.take(T.TextEnd);
  if (token.reported) p.recovering = true;
  const parts = shape === undefined ? [] : stringParts(p.text, shape, values, template, p.problems);
  return { kind: "text", triple: shape?.triple ?? false, parts, span: spanOf(token) };
});

/** Reports `=` after a field's or an argument's name, and reads it as `:`. */
export function readEqualsAsColon(p: Parser, ahead: number): void {
  if (!p.at(T.Equals, ahead)) return;
  p.report(replaceable("unexpected-token", "a name and its value are joined by `:` here", spanOf(p.peek(ahead)), ":"));
  T.retype(p.peek(ahead), T.Colon);
}

const argument: Rule<Argument> = rule("argument", (p) => {
  const { start } = p;
  if (p.at(T.Word)) readEqualsAsColon(p, 2);
  const label = p.maybe(
    0,
    () => {
      const word = nameOf(p.take(T.Word));
      p.take(T.Colon);
      return word;
    },
    p.at(T.Colon, 2),
  );
  return { name: label, value: expression(p), span: p.from(start) };
});

export const argumentList: Rule<Argument[]> = bracketed("argument", T.OpenParen, argument);

type Suffix = (target: Expression, start: number) => Expression;

const suffix: Rule<Suffix> = choice<Suffix>("suffix", () => [
  (p) => {
    const optional = p.take(T.Access).tokenType === T.QuestionDot;
    const word = p.at(T.Word) || p.recording ? nameOf(p.take(T.Word)) : missingName(p, "a field or a method");
    return (target, start) => ({ kind: "member", target, name: word, optional, span: p.from(start) });
  },
  (p) => {
    const values = argumentList(p);
    return (callee, start) => ({ kind: "call", callee, arguments: values, span: p.from(start) });
  },
  (p) => {
    p.take(T.OpenSquare);
    const index = enclosed(p, T.CloseSquare);
    return (target, start) => ({ kind: "index", target, index, span: p.from(start) });
  },
  (p) => {
    p.take(T.Bang);
    return (value, start) => ({ kind: "required", value, span: p.from(start) });
  },
]);

/** A value with its members, calls, indexes and `!`. */
export const postfix: Rule<Expression> = rule("postfix", (p) => {
  const { start } = p;
  let value = primary(p);
  if (value.kind === "missing") return value;
  p.repeat(() => {
    const apply = suffix(p);
    if (!p.recording) value = p.reach(p.deepest + 1) ? apply(value, start) : missing(p);
  });
  return value;
});

const prefixed: Rule<Expression, [loosest: number]> = rule("prefixed", (p, loosest) => {
  const token = p.take(T.Prefix);
  const span = spanOf(token);
  if (token.tokenType === T.Bang) p.report(replaceable("unexpected-token", "`!` does not negate", span, "not "));
  const operator = token.tokenType === T.Minus ? "-" : token.tokenType === T.Try ? "try" : "not";
  if (token.tokenType === T.Not && loosest > precedence.not) {
    p.report({ code: "needs-parentheses", message: "`not` needs parentheses here", span, hint: "write `(not x)`" });
  }
  const value = operation(p, token.tokenType === T.Not ? precedence.not : precedence.unary);
  return { kind: "unary", operator, value, span: p.from(span.start) };
});

const operatorOf = (token: T.Token): BinaryOperator =>
  token.tokenType === T.Equals ? "==" : (token.tokenType.LABEL as BinaryOperator);

function checkGrouping(p: Parser, token: T.Token, left: Expression, right: Expression): void {
  const level = precedenceOf(operatorOf(token));
  const levelOf = (side: Expression): number => (side.kind === "binary" ? precedenceOf(side.operator) : 0);
  const span = spanOf(token);
  if (token.tokenType === T.Equals) p.report(replaceable("unexpected-token", "`=` does not compare", span, "=="));
  else if (level === precedence.coalesce && Math.max(levelOf(left), levelOf(right)) > level) {
    p.report({
      code: "needs-parentheses",
      message: "mixing `??` with arithmetic needs parentheses",
      span,
      hint: "write `(a ?? b) + c` or `a ?? (b + c)`",
    });
  } else if (level === precedence.comparison && levelOf(left) === level) {
    p.report({
      code: "needs-parentheses",
      message: "comparisons cannot be chained",
      span,
      hint: "write `a < b and b < c`, or put one comparison in parentheses",
    });
  }
}

/** An expression whose operators bind at least as tightly as `loosest`. */
export const operation: Rule<Expression, [loosest: number]> = rule("operation", (p, loosest) => {
  const { start, deepest } = p;
  p.deepest = 0;
  if (!p.reach(p.depth + 1)) return missing(p);
  p.depth++;
  const unary = p.maybe(0, () => prefixed(p, loosest));
  let left = unary === undefined || p.recording ? postfix(p) : unary;
  if (p.recording || T.belongsTo(p.peek(), T.Operator)) {
    p.repeat(
      () => {
        const token = p.take(T.Operator);
        const operator = operatorOf(token);
        const right = operation(p, precedenceOf(operator) + 1);
        if (p.recording) return;
        checkGrouping(p, token, left, right);
        // Each link of a chain pushes all that came before it one level down.
        left = p.reach(p.deepest + 1) ? { kind: "binary", operator, left, right, span: p.from(start) } : missing(p);
      },
      () => precedenceOf(operatorOf(p.peek())) >= loosest,
    );
  }
  p.depth--;
  p.deepest = Math.max(deepest, p.deepest);
  return left;
});

function atLambda(p: Parser): boolean {
  if (!p.at(T.OpenParen)) return p.at(T.FatArrow, 2) && p.at(T.Word);
  let ahead = 2;
  while (p.at(T.Word, ahead) || p.at(T.Comma, ahead)) ahead++;
  return p.at(T.CloseParen, ahead) && p.at(T.FatArrow, ahead + 1);
}

const lambdaParameters: Rule<Name[]> = bracketed("name", T.OpenParen, (p) => name(p));

const lambda: Rule<Expression> = rule("lambda", (p) => {
  const { start } = p;
  if (!p.reach(p.depth + 1)) return missing(p);
  const listed = p.maybe(0, () => lambdaParameters(p));
  const parameters = listed === undefined || p.recording ? [name(p)] : listed;
  p.expect(T.FatArrow);
  p.depth++;
  const body = expression(p);
  p.depth--;
  return { kind: "lambda", parameters, body, span: p.from(start) };
});

/** Any expression. */
export function expression(p: Parser): Expression {
  // Recording takes the second way; a lambda starts with no token that an operation cannot start with.
  return atLambda(p) ? lambda(p) : operation(p, precedence.or);
}

/** An expression before a body's `{`. */
export function head(p: Parser): Expression {
  const { setting } = p;
  p.setting = "head";
  const value = expression(p);
  p.setting = setting;
  return value;
}
