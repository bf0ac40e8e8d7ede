import { choice, type Parser, type Rule } from "../parser.js";
import { quoted, spanOf } from "../problem.js";
import * as T from "../tokens.js";
import type { Name } from "../tree.js";

/** A token as a name. */
export const nameOf = (token: T.Token): Name => ({ text: token.image, span: spanOf(token) });

/** Reports that a name is lacking, and gives the empty one. */
export function missingName(p: Parser, what: string): Name {
  p.expected(
    what,
    p.at(T.TextStart) && what.includes("name")
      ? 'a name has no quotes; `@name("…")` gives a field another name in the data'
      : undefined,
  );
  return { text: "", span: p.gap };
}

/** Any word, as a field may have. */
export const fieldName: Rule<Name> = choice(
  "fieldName",
  () => [(p) => nameOf(p.take(T.Word)), (p) => nameOf(p.take(T.Reserved))],
  (p) => missingName(p, "a field's name"),
);

const anyName: Rule<Name> = choice(
  "name",
  () => [(p) => nameOf(p.take(T.Word)), (p) => nameOf(p.take(T.Reserved))],
  (p) => missingName(p, "a name"),
);

/** Reports a reserved word where a value is named. */
export function refuseReserved(p: Parser, { text, span }: Name): void {
  if (!T.reservedWords.has(text)) return;
  p.report({
    code: "reserved-word",
    message: `${quoted(text)} is a reserved word, so it can name only a field`,
    span,
    hint: "choose another name",
  });
}

/** A word that names a value or a declaration. */
export function name(p: Parser): Name {
  // In `for in rows`, the name is lacking and `in` is in its place.
  if (p.at(T.In) && !p.at(T.In, 2) && !p.at(T.Equals, 2) && !p.at(T.OpenParen, 2) && !p.atEnd(2))
    return missingName(p, "a name");
  const parsed = anyName(p);
  refuseReserved(p, parsed);
  return parsed;
}
