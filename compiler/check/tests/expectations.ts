/** `expect`. */
import type { Expression } from "../../ir/expressions.js";
import type { Step } from "../../ir/steps.js";
import { bool, caughtError, document, text } from "../../ir/types.js";
import { descendants } from "../../ir/walk.js";
import type * as tree from "../../syntax/tree.js";
import { placeOf, textAt } from "../context.js";
import { bare, check, infer } from "../expressions/index.js";
import { checkLiteral } from "../expressions/literals.js";
import { pathsSetWhen } from "../expressions/narrowing.js";
import { projectPath } from "../paths.js";
import { declare, isUndeclared, type Scope } from "../scope.js";
import type { Flow, StepSyntax } from "../steps/flow.js";
import { checkNested } from "../steps/index.js";
import { tryCoerce } from "../types/coerce.js";
import { isData } from "../types/relations.js";
import { supportCall, supportStep, whereIs } from "./support.js";

/** `value == golden("path")`, which is read when the test runs, so that `--update` can write it. */
function checkGolden(scope: Scope, condition: tree.Expression): Step | "other" | undefined {
  if (condition.kind !== "binary" || condition.operator !== "==") return "other";
  const right = bare(condition.right);
  const isGolden =
    right.kind === "call" &&
    right.callee.kind === "name" &&
    right.callee.name.text === "golden" &&
    right.arguments.length === 1;
  if (!isGolden || !isUndeclared(scope, "golden")) return "other";
  const value = infer(scope, condition.left);
  const written = checkLiteral(scope, right.arguments[0].value, text, "the path given to `golden`");
  const path = written && projectPath(scope, String(written.value), written.span);
  const asText: Expression =
    value.type.kind === "document" ? { kind: "convert", value, type: text, span: value.span } : value;
  const isRecords = (value.type.kind === "list" ? value.type.item : value.type).kind === "record";
  const content = (isRecords && tryCoerce(scope, value, document)) || asText;
  return path === undefined
    ? undefined
    : supportStep(scope, "expectGolden", [whereIs(scope, condition.span), content, path], condition.span);
}

/** The values that tell why a condition is false: a comparison's sides, or else the operands of its methods. */
function witnesses(condition: Expression): Expression[] {
  const isShown = (node: Expression | undefined): node is Expression =>
    node !== undefined && node.kind !== "literal" && isData(node.type);
  const [inner] = condition.kind === "not" ? [condition.value] : [condition];
  if (inner.kind === "compare") return [inner.left, inner.right].filter(isShown);
  if (inner.kind === "in") return [inner.item, inner.collection].filter(isShown);
  if (inner.kind === "isNull") return [inner.value].filter(isShown);
  return inner.kind === "builtin" ? [inner.receiver].filter(isShown) : [];
}

export function checkExpect(scope: Scope, syntax: StepSyntax<"expect">): Step | undefined {
  const golden = checkGolden(scope, bare(syntax.condition));
  if (golden !== "other") return golden;
  const { span } = syntax;
  const condition = check(scope, syntax.condition, bool);
  for (const path of pathsSetWhen(condition, true)) scope.narrowed.add(path);
  const head = [whereIs(scope, condition.span), textAt(scope, condition.span)];
  if (condition.kind === "compare" && condition.operator === "==")
    return supportStep(scope, "expectEqual", [...head, condition.left, condition.right], span);
  // They are computed a second time, which must give the same.
  const shown = descendants(condition).some((node) => node.kind === "context") ? [] : witnesses(condition);
  return supportStep(
    scope,
    "expectTrue",
    [...head, condition, ...shown.flatMap((node) => [textAt(scope, node.span), node])],
    span,
  );
}

/** The block's steps in a `try`, and then the step that takes its failure. */
export function checkExpectFail(scope: Scope, flow: Flow, { name, body, span }: StepSyntax<"expectFail">): Step[] {
  const steps = checkNested(scope, flow, body);
  const caught = { name: "error", type: caughtError, place: placeOf(scope, span) };
  const noting = supportStep(
    scope,
    "noteFailure",
    [{ kind: "variable", variable: caught, type: caughtError, span }],
    span,
  );
  const attempt: Step = { kind: "try", body: steps, handler: { variable: caught, body: [noting] }, span };
  if (name === undefined) return [attempt, supportStep(scope, "expectedFailure", [whereIs(scope, span)], span)];
  const value = supportCall("expectedFailure", [whereIs(scope, span)], span, caughtError);
  return [attempt, { kind: "let", variable: declare(scope, name, caughtError, span.end), value, span }];
}
