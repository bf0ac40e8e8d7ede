/** What a diagnostic code means. The reference page is written from this table. */
export interface CodeDescription {
  readonly severity: "error" | "warning";
  readonly meaning: string;
}

const error = (meaning: string): CodeDescription => ({ severity: "error", meaning });

/** Every diagnostic code, named for the mistake. */
export const codes = {
  "unexpected-character": error("A character that is no part of the language stands outside a string or comment."),
  "unclosed-string": error("A string, or a `${` inside one, is never closed."),
  "bad-escape": error("A backslash in a string is followed by something that is not an escape."),
  "bad-number": error("A number or duration is misspelt."),
  "unexpected-token": error("The source does not follow the grammar at this point."),
  "unclosed-bracket": error("A bracket is never closed."),
  "reserved-word": error("A reserved word is used as a name."),
  "needs-parentheses": error("`??` is mixed with arithmetic, or comparisons are chained, without parentheses."),
  "too-deep": error("The source is nested more deeply than the limit."),
  "malformed-template": error("A message's template is not well-formed XML, HTML or JSON."),
  "unsafe-placeholder": error("A placeholder stands where escaping cannot protect it."),
  "template-missing-field": error("A message's template lacks a required field of its profile."),
  "template-unknown-field": error("A message's template holds a field that its profile does not have."),
} satisfies Record<string, CodeDescription>;

export type Code = keyof typeof codes;
