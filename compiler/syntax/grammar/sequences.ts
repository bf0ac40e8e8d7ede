/** Lists of items, and how the parser finds its feet again in them. */
import type { TokenType } from "chevrotain";
import { type Parser, type Rule, rule } from "../parser.js";
import { quoted, replaceable, spanOf } from "../problem.js";
import * as T from "../tokens.js";

/** Takes what separates two items. Anything else before it is reported and skipped. */
export function separate(p: Parser, itemStart: T.Token, noun: string, commas: boolean, expectation: string): void {
  if (p.recording) return;
  const atSeparator = (): boolean => p.at(T.Newline) || (commas && p.at(T.Comma));
  if (!atSeparator() && !T.belongsTo(p.peek(), T.Closer)) {
    const onNewLine = p.peek().startsLine && p.peek() !== itemStart;
    if (onNewLine && !p.recovering && commas) {
      p.report({
        ...replaceable("unexpected-token", `expected \`,\` after this ${noun}`, p.gap, ","),
        label: undefined,
      });
    } else p.expected(`${expectation} after this ${noun}`);
    if (!onNewLine) p.skipUntil(atSeparator);
  }
  if (commas && p.at(T.Comma)) p.drop();
  while (p.at(T.Newline)) p.drop();
  // The outer item is cut short too where a bracket had to be closed for it.
  p.recovering = p.peek().reported && T.belongsTo(p.peek(), T.Closer);
}

/** Takes an opening bracket, looking past a mistake on its line or a line break before it. */
function open(p: Parser, opener: TokenType): boolean {
  if (!p.recording && !p.at(opener) && opener === T.OpenBrace) {
    if (p.at(T.Newline) && p.at(opener, 2)) {
      p.report({
        code: "unexpected-token",
        message: "`{` belongs at the end of the line before",
        span: spanOf(p.peek(2)),
      });
      p.drop();
    } else {
      p.expected("`{`", p.at(T.Colon) || p.at(T.Equals) ? "a body stands between `{` and `}`" : undefined);
      p.skipUntil(() => p.at(opener) || p.at(T.Newline));
      if (p.at(opener)) p.recovering = false;
    }
  }
  return p.expect(opener);
}

/** A rule for items between brackets. In braces a line break separates them too; with `commas` off, only that does. */
export function bracketed<Item>(
  noun: string,
  opener: TokenType,
  item: Rule<Item | undefined>,
  commas = true,
): Rule<Item[]> {
  const closer = T.closerOf.get(opener) ?? T.CloseBrace;
  const expectation = opener === T.OpenBrace ? "the end of the line" : `\`,\` or ${quoted(closer.LABEL ?? "")}`;
  return rule(`${noun} list`, (p) => {
    const items: Item[] = [];
    if (!open(p, opener)) return items;
    const { setting, recovering } = p;
    p.setting = "free";
    while (p.at(T.Newline)) p.drop();
    // A bracket costs the later phases more stack than an operator does.
    p.depth += 2;
    if (!p.reach(p.depth)) p.skipUntil(() => false);
    p.repeat(
      () => {
        const first = p.peek();
        const parsed = item(p);
        if (parsed !== undefined) items.push(parsed);
        separate(p, first, noun, commas, expectation);
      },
      () => !T.belongsTo(p.peek(), T.Closer),
    );
    p.depth -= 2;
    p.setting = setting;
    p.recovering ||= recovering;
    p.expect(closer);
    return items;
  });
}

/** Whether the line that starts at the token `ahead` is a step or a declaration, and so no part of a list. */
function startsStatement(p: Parser, ahead: number): boolean {
  const token = p.peek(ahead);
  const next = p.peek(ahead + 1);
  if (T.belongsTo(token, T.Closer) || T.startsDeclaration(token, next)) return true;
  if (token.tokenType !== T.Word) return ["let", "for", "if", "match", "try"].includes(token.image);
  if (T.belongsTo(next, T.Access) || next.tokenType === T.Comma || next.tokenType === T.Equals) return false;
  return token.image !== "fail" && (T.stepWords as readonly string[]).includes(token.image);
}

/** A rule for one or more items with commas and no brackets. After a comma, the list may end or go on below. */
export function commaSeparated<Item>(name: string, item: Rule<Item>): Rule<Item[]> {
  return rule(name, (p) => {
    const items = [item(p)];
    p.repeat(() => {
      p.take(T.Comma);
      if (p.at(T.Newline) && !startsStatement(p, 2)) p.drop();
      const ends = p.atEnd() || p.at(T.FatArrow) || (p.at(T.OpenBrace) && p.setting !== "free");
      p.maybe(0, () => items.push(item(p)), !ends);
    });
    return items;
  });
}
