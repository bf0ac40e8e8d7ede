/** `for order: Order in queue.receive(...)`, which reads each message as `on order: Order in queue.listen(...)` does. */
import { toBytes } from "../../catalog/builtins/documents.js";
import type { Expression, Variable } from "../../ir/expressions.js";
import type { Effect, Loop, Step } from "../../ir/steps.js";
import { bytes, optional, type Type } from "../../ir/types.js";
import { allExpressions, variablesIn } from "../../ir/walk.js";
import { placeOf } from "../context.js";
import type { Scope } from "../scope.js";
import { ifPresent } from "../types/coerce.js";
import { checkReadable, decodes } from "../types/reading.js";
import { isAssignable } from "../types/relations.js";

/** The variable for each message and the type that it is read as, if a loop is of this kind. */
export function messageLoop(
  scope: Scope,
  { kind, type, span }: Expression | Effect,
  declared: Type | undefined,
): { message: Variable; type: Type } | undefined {
  if (kind !== "operation" || type.kind !== "stream" || type.item.kind !== "document") return undefined;
  if (declared === undefined || isAssignable(type.item, declared) || !decodes(declared, type.item)) return undefined;
  checkReadable(scope, declared, span);
  return { message: { name: "delivery", type: type.item, place: placeOf(scope, span) }, type: declared };
}

/** Makes a loop over records one over messages, whose first step reads the record. Its handler has the record if that can be read. */
export function decodingEach(scope: Scope, loop: Loop, message: Variable): Loop {
  const { variable, handler } = loop;
  const { span } = loop.source;
  const use = (each: Variable): Expression => ({ kind: "variable", variable: each, type: each.type, span });
  const read = (source: Expression): Expression => ({ kind: "decode", source, type: variable.type, span });
  const body: Step[] = [{ kind: "let", variable, value: read(use(message)), span }, ...loop.body];
  if (handler === undefined) return { ...loop, variable: message, body };
  const document = { ...message, type: optional(message.type) };
  const value = ifPresent(scope.file.source, use(document), (receiver) => ({
    kind: "try",
    value: read({ kind: "builtin", builtin: toBytes, receiver, arguments: [], type: bytes, span }),
    type: handler.document.type,
    span,
  }));
  const isUsed = variablesIn(allExpressions(handler.body)).has(handler.document);
  const reading: Step[] = isUsed ? [{ kind: "let", variable: handler.document, value, span }] : [];
  return { ...loop, variable: message, body, handler: { ...handler, document, body: [...reading, ...handler.body] } };
}
