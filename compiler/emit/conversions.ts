/** Changes of representation: conversions, decoding and templates. */
import type { Expression, Hole } from "../ir/expressions.js";
import { present, type RecordType, type Type } from "../ir/types.js";
import type { Span } from "../syntax/source.js";
import { expressionCode, typedCode } from "./expressions.js";
import { profileName } from "./profiles.js";
import type { Scope } from "./scope.js";
import { subjectOf } from "./subjects.js";
import { call, quote, templateText } from "./text.js";
import { typeCode } from "./types.js";

type Node<Kind> = Extract<Expression, { kind: Kind }>;

/** The record type of a record, of an optional one, or of a list of them. */
export function recordIn(type: Type): RecordType | undefined {
  const inner = present(type);
  const item = inner.kind === "list" ? inner.item : inner;
  return item.kind === "record" ? item : undefined;
}

/** The position at which a value takes another form, named for both. */
const formSite = (value: Expression, form: string, scope: Scope, span: Span): string =>
  scope.about(subjectOf(value)).site(span, { step: form });

/** The position at which a document is read as records. */
export const readingSite = ({ name }: RecordType, scope: Scope, span: Span): string =>
  scope.site(span, { detail: "reading", doing: name && `reading ${name}` });

function textCode(value: Expression, scope: Scope, span: Span): string {
  const site = (): string => formSite(value, "text", scope, span);
  const code = typedCode(value, scope);
  const record = recordIn(value.type);
  if (record?.format !== undefined) return call(`${profileName(record, scope)}.stringify`, code, site());
  switch (value.type.kind) {
    case "text":
    case "union":
    case "xml":
    case "html":
      return code;
    case "int":
    case "float":
    case "bool":
      return `String(${code})`;
    case "bytes":
      return call(scope.runtime("textOfBytes"), code, site());
    case "document":
      return call(scope.runtime("textOfBytes"), `${code}.bytes()`, site());
    case "decimal":
    case "date":
    case "time":
    case "datetime":
    case "instant":
    case "duration":
      return `${code}.toString()`;
    default:
      return call(scope.runtime("jsonText"), code);
  }
}

const CONTENT_TYPES: Partial<Record<Type["kind"], string>> = {
  xml: "application/xml",
  html: "text/html",
  json: "application/json",
  list: "application/json",
};

/** A value as a document. */
export function documentCode(value: Expression, scope: Scope, span: Span): string {
  if (value.type.kind === "document") return expressionCode(value, scope);
  if (value.kind === "variable" && scope.module.writtenLists.has(value.variable)) return expressionCode(value, scope);
  const record = recordIn(value.type);
  if (record !== undefined)
    return call(
      `${profileName(record, scope)}.toDocument`,
      expressionCode(value, scope),
      formSite(value, "document", scope, span),
    );
  const contentType = CONTENT_TYPES[value.type.kind];
  const content = value.type.kind === "bytes" ? expressionCode(value, scope) : textCode(value, scope, span);
  return call(`${scope.runtime("Document")}.from`, content, contentType && `{ contentType: ${quote(contentType)} }`);
}

const NARROWER_TEXTS = new Set<Type["kind"]>(["union", "xml", "html"]);

export function convertCode({ value, type: wanted, span }: Node<"convert">, scope: Scope): string {
  const type = present(wanted);
  switch (type.kind) {
    case "decimal": {
      const code = expressionCode(value, scope);
      const decimal = value.type.kind === "int" ? `${scope.runtime("Decimal")}.of(${code})` : code;
      const from = value.type.kind === "decimal" ? value.type.scale : 0;
      if (type.scale === undefined || type.scale === from) return decimal;
      return call(
        `${decimal}.withScale`,
        String(type.scale),
        from === undefined || from > type.scale ? scope.site(span, { detail: "scale" }) : undefined,
      );
    }
    case "float":
      return value.type.kind === "decimal"
        ? `${expressionCode(value, scope)}.toNumber()`
        : expressionCode(value, scope);
    case "json": {
      const record = recordIn(value.type);
      const code = typedCode(value, scope);
      return record === undefined
        ? call(scope.runtime("toJson"), code)
        : call(`${profileName(record, scope)}.toJson`, code, formSite(value, "json", scope, span));
    }
    case "document":
      return documentCode(value, scope, span);
    default: {
      const code = textCode(value, scope, span);
      // TypeScript would keep the narrower type.
      return NARROWER_TEXTS.has(value.type.kind) ? `String(${code})` : code;
    }
  }
}

/** Reads a document or rows as `T`, `T?`, `[T]` or `json`. */
export function decodeStreamCode(source: string, type: Type, scope: Scope, span: Span): string {
  const record = recordIn(type);
  if (record === undefined) return scope.await(call(scope.runtime("readJson"), source, scope.site(span)));
  const reader = present(type).kind === "list" ? "all" : type.kind === "optional" ? "atMostOne" : "one";
  const site = readingSite(record, scope, span);
  return scope.await(call(scope.runtime(reader), `${profileName(record, scope)}.records(${source})`, site));
}

function parseCode(content: string, type: Type, scope: Scope, span: Span): string {
  const record = recordIn(type);
  if (record === undefined) return call(scope.runtime("parseJson"), content, scope.site(span));
  const method = present(type).kind === "list" ? "parse" : type.kind === "optional" ? "parseOptional" : "parseOne";
  return call(`${profileName(record, scope)}.${method}`, content, readingSite(record, scope, span));
}

export function decodeCode({ source, type, span }: Node<"decode">, scope: Scope): string {
  if (source.type.kind === "document" || source.type.kind === "rows")
    return decodeStreamCode(expressionCode(source, scope), type, scope, span);
  const keepsBytes = source.type.kind === "bytes" && recordIn(type) !== undefined;
  return parseCode(keepsBytes ? expressionCode(source, scope) : textCode(source, scope, span), type, scope, span);
}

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
