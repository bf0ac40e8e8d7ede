/** Texts with holes: messages, strings and the statements of connectors. */
import type { Expression, Hole, Node } from "../ir/expressions.js";
import type { Type } from "../ir/types.js";
import { formSite, NARROWER_TEXTS, parseCode, recordIn } from "./conversions.js";
import { expressionCode, typedCode } from "./expressions.js";
import { profileName } from "./profiles.js";
import type { Scope } from "./scope.js";
import { subjectOf } from "./subjects.js";
import { call, templateText } from "./text.js";
import { typeCode } from "./types.js";

/** Kinds whose text never needs escaping, and which a template literal turns into text by itself. */
const SELF_EVIDENT = new Set<Type["kind"]>(["int", "float", "bool"]);
const HARMLESS = new Set<Type["kind"]>(["decimal", "date", "time", "datetime", "instant", "duration"]);

function holeCode({ value, escape }: Hole, scope: Scope): string {
  if (escape === "jsonValue") {
    const record = recordIn(value.type);
    const code = typedCode(value, scope);
    return call(
      scope.runtime("jsonText"),
      record === undefined
        ? code
        : call(`${profileName(record, scope)}.toJson`, code, formSite(value, "json", scope, value.span)),
    );
  }
  if (escape === "markup")
    return value.type.kind === "list" ? `${typedCode(value, scope)}.join("")` : expressionCode(value, scope);
  const original = value.kind === "convert" ? value.value : value;
  if (SELF_EVIDENT.has(original.type.kind)) return expressionCode(original, scope);
  const code = expressionCode(NARROWER_TEXTS.has(original.type.kind) ? original : value, scope);
  return escape === "none" || HARMLESS.has(original.type.kind)
    ? code
    : call(scope.runtime(escape), code, scope.about(subjectOf(value)).site(value.span, { detail: escape }));
}

/** A template literal for each line of a template, so that the output shows the lines as the source does. */
function linesCode(parts: readonly (string | Hole)[], scope: Scope): string {
  const lines = [""];
  for (const part of parts) {
    if (typeof part !== "string") lines[lines.length - 1] += `\${${holeCode(part, scope)}}`;
    else {
      for (const piece of part.split(/(?<=\n)/)) {
        // Two texts may meet as `$` and `{`.
        lines[lines.length - 1] +=
          piece.startsWith("{") && lines.at(-1)!.endsWith("$") ? `\\${templateText(piece)}` : templateText(piece);
        if (piece.endsWith("\n")) lines.push("");
      }
    }
  }
  if (lines.length > 1 && lines.at(-1) === "") lines.pop();
  const literals = lines.map((line) => `\`${line}\``);
  return lines.length > LONGEST_SUM ? `[${literals.join(", ")}].join("")` : `(${literals.join(" + ")})`;
}

/** A longer sum of texts is too deep a tree for the tools that read the output. */
const LONGEST_SUM = 100;

/** A filled template, read as its type where that is a record or `json`. */
export function templateCode({ parts, type, span }: Node<"template">, scope: Scope): string {
  const code = linesCode(parts, scope);
  if (type.kind === "xml" || type.kind === "html") return `(${code} as ${typeCode(type, scope.module)})`;
  if (
    type.kind === "record" &&
    type.format === undefined &&
    /^\s*</.test(typeof parts[0] === "string" ? parts[0] : "")
  ) {
    return call(`${profileName(type, scope)}.parseXml`, code, scope.site(span));
  }
  return type.kind === "json" || recordIn(type) !== undefined ? parseCode(code, type, scope, span) : code;
}

/** A literal whose values reach the connector apart from its text. */
export function statementCode(node: Expression, scope: Scope): string {
  const parts = node.kind === "template" ? node.parts : [node.kind === "literal" ? String(node.value) : ""];
  const body = parts.map((part) =>
    typeof part === "string"
      ? part.split("\n").map(templateText).join("\n")
      : `\${${expressionCode(part.value, scope)}}`,
  );
  return `${scope.runtime("statement")}\`${body.join("")}\``;
}
