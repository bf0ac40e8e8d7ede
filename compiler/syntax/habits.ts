/** What people write out of habit from other languages, and what this one has instead. */
import * as T from "./tokens.js";

const noRange = "there are no ranges; loop over a list";
const noChange = "a name never changes its value; total a loop's values with `group`, or gather them and call `.sum()`";
const braces = "a body stands between `{` and `}`, as in `if a { b } else { c }`";
const onlyNames = 'name what is needed: `import { A, b } from "./file.flow"`';

/** By the token that is out of place, or by that one after the one before it. `·` stands for any name. */
const hints = new Map(
  Object.entries({
    "?": "there is no `a ? b : c`; write `if a { b } else { c }`, or `a ?? c` for a missing value",
    "|": "write `or` between conditions",
    is: "compare with `==` or `!=`, as in `x != null`",
    not: "write `not (x in list)`",
    as: "a type on the name decodes a value: `let x: T = source`",
    "->": "an arm or a lambda uses `=>`",
    AND: "write `and`",
    OR: "write `or`",
    then: braces,
    elif: "write `else if`",
    elsif: "write `else if`",
    elseif: "write `else if`",
    finally: "there is no `finally`; the steps after a `try` run once it has succeeded or been caught",
    extends: "repeat another profile's fields with `...Other` among its own",
    enum: 'a choice of texts is a type: `status: "OPEN" | "SHIPPED"`',
    descending: "write `desc`",
    DESC: "write `desc`",
    ascending: "write `asc`, or nothing",
    "* *": "there is no power operator",
    "+ +": noChange,
    "+ =": noChange,
    "- =": noChange,
    "* =": noChange,
    ". .": noRange,
    "import *": onlyNames,
    "import ·": onlyNames,
    "new ·": "a record is built with no `new`: `Order { id: 1 }`",
    "case ·": "an arm is `value => result`, with no `case`",
    "order by": "write `sort by`",
    "catch (": "write `catch error { … }`; `error.kind` tells failures apart",
  }),
);

/** A hint for a token that is out of place, if it shows a known habit. */
export function habitHint(previous: T.Token, token: T.Token): string | undefined {
  if (token.tokenType === T.TextStart && previous.image === "f" && previous.end === token.startOffset)
    return 'any string can hold values: "total: ${total}"';
  if (previous.tokenType === T.Digits && /^(?:ms|sec|min|hour|day|[smhd]$)/.test(token.image))
    return "a duration is one word: `500ms`, `10s`, `5m`, `2h` or `1d`";
  const isValue = token.tokenType === T.Word || token.tokenType === T.Digits || token.tokenType === T.TextStart;
  return (
    hints.get(`${previous.image} ${token.image}`) ??
    (isValue ? hints.get(`${previous.image} ·`) : undefined) ??
    hints.get(token.image)
  );
}
