/** Balances brackets before parsing, so that one missing `}` is one error and spoils nothing after it. */
import type { TokenType } from "chevrotain";
import { dropExcess, type Problem, quoted, replaceable, spanOf } from "./problem.js";
import { belongsTo, Closer, closerOf, makeToken, retype, startsDeclaration, type Token } from "./tokens.js";

function isBalanced(tokens: Token[]): boolean {
  const expected: TokenType[] = [];
  for (const token of tokens) {
    const closer = closerOf.get(token.tokenType);
    if (closer !== undefined) expected.push(closer);
    else if (belongsTo(token, Closer) && expected.pop() !== token.tokenType) return false;
  }
  return expected.length === 0;
}

/** For each kind of closing bracket, how many are lacking; below zero, how many are too many. */
function countLacking(tokens: Token[]): Map<TokenType, number> {
  const lacking = new Map<TokenType, number>();
  for (const token of tokens) {
    const closer = closerOf.get(token.tokenType);
    if (closer !== undefined) lacking.set(closer, (lacking.get(closer) ?? 0) + 1);
    else if (belongsTo(token, Closer)) lacking.set(token.tokenType, (lacking.get(token.tokenType) ?? 0) - 1);
  }
  return lacking;
}

/** Mends one declaration. The counts say which kind of bracket is wrong, and indentation says which one. */
function mend(tokens: Token[], mended: Token[], problems: Problem[]): void {
  const lacking = countLacking(tokens);
  const lacks = (closer: TokenType): number => lacking.get(closer) ?? 0;
  const open: { opener: Token; closer: TokenType }[] = [];
  let unclosedAt = -1;

  const closeInnermost = (): void => {
    const { opener, closer } = open[open.length - 1];
    const at = mended[mended.length - 1].end;
    open.pop();
    lacking.set(closer, lacks(closer) - 1);
    // An unclosed string has swallowed the rest of its line, brackets included.
    if (at !== unclosedAt && !mended[mended.length - 1].reported) {
      const text = closer.LABEL ?? "";
      problems.push({
        code: "unclosed-bracket",
        message: `this ${quoted(opener.image)} is never closed`,
        span: spanOf(opener),
        label: `it needs a ${quoted(text)}`,
        fixes: [{ title: `Add ${quoted(text)}`, span: { start: at, end: at }, text }],
      });
    }
    unclosedAt = at;
    mended.push(makeToken(closer, "", at, true));
  };

  for (const token of tokens) {
    dropExcess(problems);
    const type = token.tokenType;
    const closes = belongsTo(token, Closer);
    for (let top = open.at(-1); top !== undefined && lacks(top.closer) > 0; top = open.at(-1)) {
      const outdented =
        token.startsLine &&
        token.indent < top.opener.indent + (type === top.closer || (closes && lacks(type) < 0) ? 0 : 1);
      if (!outdented && !(closes && type !== top.closer && lacks(type) >= 0)) break;
      closeInnermost();
    }
    const top = open.at(-1);
    const closer = closerOf.get(type);
    if (closer !== undefined) open.push({ opener: token, closer });
    else if (closes && top !== undefined && type !== top.closer && lacks(top.closer) > 0) {
      problems.push(
        replaceable(
          "unclosed-bracket",
          `${quoted(token.image)} does not close ${quoted(top.opener.image)}`,
          spanOf(token),
          top.closer.LABEL ?? "",
        ),
      );
      lacking.set(type, lacks(type) + 1).set(top.closer, lacks(top.closer) - 1);
      retype(token, top.closer);
      open.pop();
    } else if (closes) {
      if (top?.closer !== type || (lacks(type) < 0 && token.startsLine && token.indent > top.opener.indent)) {
        const previous = problems.at(-1);
        if (previous?.span.end !== token.startOffset)
          problems.push(
            replaceable("unexpected-token", `this ${quoted(token.image)} closes nothing`, spanOf(token), ""),
          );
        lacking.set(type, lacks(type) + 1);
        continue;
      }
      open.pop();
    }
    mended.push(token);
  }
  while (open.length > 0) closeInnermost();
}

/** The same tokens with every bracket closed, and no closing bracket left over. */
export function balanceBrackets(tokens: Token[], problems: Problem[]): Token[] {
  if (isBalanced(tokens)) return tokens;
  const mended: Token[] = [];
  let start = 0;
  for (let at = 1; at <= tokens.length; at++) {
    const token = tokens.at(at);
    if (token !== undefined && !(token.startsLine && startsDeclaration(token, tokens[at + 1]))) continue;
    mend(tokens.slice(start, at), mended, problems);
    start = at;
  }
  return mended;
}
