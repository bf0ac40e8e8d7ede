/** The documents that a test makes up: a listener's event, or a connector's reply. */
import type { Expression } from "../../ir/expressions.js";
import { document, type DocumentType, type Field, present } from "../../ir/types.js";
import type * as tree from "../../syntax/tree.js";
import { checkArguments } from "../calls/described.js";
import { bare, check } from "../expressions/index.js";
import { isUndeclared, type Scope } from "../scope.js";
import { supportCall } from "./support.js";

/** A document, or `document(body, name: value)` for one whose properties matter. Those left out get plain values. */
export function checkMadeUpDocument(scope: Scope, written: tree.Expression, type: DocumentType): Expression {
  const syntax = bare(written);
  const properties = type.properties ?? [];
  const isSpelt =
    syntax.kind === "call" &&
    syntax.callee.kind === "name" &&
    syntax.callee.name.text === "document" &&
    isUndeclared(scope, "document");
  const options = properties.map(({ name, type: own }) => ({
    name,
    type: own,
    optional: true,
    option: true,
    takes: own.kind === "index" ? { kind: "values" as const } : undefined,
  }));
  const [body, ...values] = isSpelt
    ? checkArguments(scope, syntax, { name: "document", parameters: [{ name: "body", type: document }, ...options] })
    : [check(scope, syntax, document)];
  const { span } = syntax;
  const fields = properties.flatMap(({ name }, index) =>
    values[index] === undefined ? [] : [{ field: { name, type: values[index].type } as Field, value: values[index] }],
  );
  const given: Expression = {
    kind: "record",
    type: { kind: "record", fields: fields.map(({ field }) => field) },
    fields,
    span,
  };
  const kinds = properties.map(({ name, type: own }) => `${name}:${present(own).kind}`).join();
  return supportCall("madeUpDocument", [body ?? "", kinds, given], span, type);
}
