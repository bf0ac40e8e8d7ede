/** Prints types and expressions. */
import { builders } from "prettier/doc";
import type { Span } from "../syntax/source.js";
import type { Argument, Arm, Configured, Entry, Expression, Let, Member, Type } from "../syntax/tree.js";
import { braces, brackets, type Doc, itemsOf, type Page, verbatim } from "./layout.js";

const { group, indent, join, line } = builders;

/** The part of `span` that follows `first`. */
export const after = (first: { span: Span }, span: Span): Span => ({ start: first.span.end, end: span.end });

export function type(page: Page, node: Type): Doc {
  switch (node.kind) {
    case "named":
      return node.scale === undefined ? node.name.text : `${node.name.text}(${node.scale})`;
    case "union":
      return group(
        indent(
          join(
            [" |", line],
            node.members.map(({ span }) => verbatim(page, span)),
          ),
        ),
      );
    case "optional":
      return node.inner.kind === "optional" ? ["(", type(page, node.inner), ")?"] : [type(page, node.inner), "?"];
    case "list":
      return ["[", type(page, node.item), "]"];
    case "record":
      return braces(page, itemsOf(page, node.members, member), node.span);
    case "missing":
      return "";
  }
}

export const annotation = (page: Page, node: Type | undefined): Doc =>
  node === undefined ? "" : [": ", type(page, node)];

export function argumentList(page: Page, nodes: Argument[], span: Span): Doc {
  const last = nodes.at(-1)?.value;
  const simple = nodes.slice(0, -1).every(({ value }) => value.kind === "name" || value.kind === "text");
  const hug = simple && (last?.kind === "record" || (last?.kind === "text" && last.triple));
  return brackets(
    page,
    "()",
    itemsOf(page, nodes, (_, { name, value }) => [name ? `${name.text}: ` : "", expression(page, value)]),
    span,
    hug,
  );
}

export const configured = (page: Page, node: Configured): Doc => [
  node.name.text,
  node.arguments.length > 0 ? argumentList(page, node.arguments, node.span) : "",
];

export function member(page: Page, node: Member): Doc {
  if (node.kind === "spread") return `...${node.profile.text}`;
  return [node.name.text, annotation(page, node.type), node.attributes.map((each) => [" @", configured(page, each)])];
}

export function entry(page: Page, node: Entry): Doc {
  if (node.kind === "spread") return ["...", expression(page, node.value)];
  return node.value === undefined ? node.name.text : [node.name.text, ": ", expression(page, node.value)];
}

export const letBinding = (page: Page, node: Let): Doc => [
  "let ",
  node.name.text,
  annotation(page, node.type),
  " = ",
  expression(page, node.value),
];

export const expressions = (page: Page, nodes: Expression[]): Doc =>
  join(
    ", ",
    nodes.map((node) => expression(page, node)),
  );

export function match<Body>(
  page: Page,
  node: { subject: Expression; arms: Arm<Body>[]; span: Span },
  body: (page: Page, body: Body) => Doc,
): Doc {
  const arms = itemsOf(page, node.arms, (_, arm) => [
    arm.patterns.length > 0 ? expressions(page, arm.patterns) : "else",
    " => ",
    body(page, arm.body),
  ]);
  return ["match ", expression(page, node.subject), " ", braces(page, arms, after(node.subject, node.span))];
}

function chain(page: Page, node: Expression, operator: string): Doc[] {
  if (node.kind !== "binary" || node.operator !== operator) return [expression(page, node)];
  return [...chain(page, node.left, operator), indent([` ${operator}`, line, expression(page, node.right)])];
}

export function expression(page: Page, node: Expression): Doc {
  const print = (inner: Expression): Doc => expression(page, inner);
  switch (node.kind) {
    case "list":
      return brackets(page, "[]", itemsOf(page, node.items, expression), node.span);
    case "record":
      return [node.profile ? `${node.profile.text} ` : "", braces(page, itemsOf(page, node.entries, entry), node.span)];
    case "block":
      return braces(
        page,
        [...itemsOf(page, node.lets, letBinding), ...itemsOf(page, [node.result], expression)],
        node.span,
        node.lets.length > 0,
      );
    case "member": {
      const broken = page.text.slice(node.target.span.end, node.name.span.start).includes("\n");
      const access = [node.optional ? "?." : ".", node.name.text];
      return [print(node.target), broken ? indent([builders.hardline, access]) : access];
    }
    case "call":
      return [print(node.callee), argumentList(page, node.arguments, after(node.callee, node.span))];
    case "index":
      return [print(node.target), "[", print(node.index), "]"];
    case "required":
      return [print(node.value), "!"];
    case "unary":
      return [node.operator === "-" ? "-" : `${node.operator} `, print(node.value)];
    case "binary":
      return group(chain(page, node, node.operator));
    case "parenthesized":
      return ["(", print(node.value), ")"];
    case "lambda": {
      const names = node.parameters.map(({ text }) => text).join(", ");
      return [node.parameters.length === 1 ? names : `(${names})`, " => ", print(node.body)];
    }
    case "if":
      return [
        "if ",
        print(node.condition),
        " ",
        print(node.consequent),
        node.alternative ? [" else ", print(node.alternative)] : "",
      ];
    case "match":
      return match(page, node, expression);
    default:
      return verbatim(page, node.span);
  }
}
