/** The code of a fused loop that takes fields from a row. */
import { isConstrained } from "../ir/constraints.js";
import { type Field, present } from "../ir/types.js";
import type { Cell } from "../lower/fusion/intrinsics.js";
import type { FieldReading, Reading } from "../lower/fusion/reading.js";
import { braced } from "./blocks.js";
import { expressionCode } from "./expressions.js";
import { readCode } from "./field-access.js";
import { constraintsCode } from "./profiles.js";
import type { Scope } from "./scope.js";
import { call, commentText } from "./text.js";

function accessCode(as: Cell["as"], field: Field, row: string, position: number, scope: Scope): string {
  if (as === "value") return readCode(field, row, position, scope.about(field.name));
  const { type } = field;
  const method = { key: "key", units: "scaled", row: "part", rows: "parts" }[as];
  return call(`${row}.${method}`, String(position), type.kind === "decimal" ? String(type.scale) : undefined);
}

/** A field of a row that has been checked. */
export const cellCode = ({ as, field, receiver, position }: Cell, scope: Scope): string =>
  accessCode(as, field, expressionCode(receiver, scope), position, scope);

const isSkippedText = (reading: FieldReading | undefined): boolean =>
  reading?.as === "nothing" && reading.field.type.kind === "text" && reading.field.attributes?.default === undefined;

function checkCode({ field, position }: FieldReading, row: string, scope: Scope): string {
  const { type, attributes = {} } = field;
  const inner = present(type);
  const isScaled = inner.kind === "decimal" && inner.scale !== undefined && attributes.format === undefined;
  const required = { ...field, type: inner, attributes: { ...attributes, default: undefined } };
  const code =
    inner.kind === "text"
      ? `${row}.checkText(${position})`
      : accessCode(isScaled ? "units" : "value", required, row, position, scope);
  if (type.kind !== "optional" && attributes.default === undefined) return code;
  const isText = inner.kind === "text" || inner.kind === "xml" || inner.kind === "html";
  return `if (${row}.${isText ? "hasText" : "has"}(${position})) ${code}`;
}

/** The statements that check each field of a row in order, and name those that the body needs. */
export function readingCode({ row: variable, fields }: Reading, scope: Scope): string[] {
  const row = scope.nameOf(variable);
  const statements: string[] = [];
  const named = (code: string, ...readings: FieldReading[]): number =>
    statements.push(
      `${code}; // ${commentText(readings.map(({ field }) => field.name).join(" to ")).replaceAll("\n", " ")}`,
    );
  for (let index = 0; index < fields.length; index++) {
    const reading = fields[index];
    const { as, field, position, inner } = reading;
    if (isSkippedText(reading) && isSkippedText(fields[index + 1])) {
      while (isSkippedText(fields[index + 1])) index++;
      named(`${row}.checkTexts(${position}, ${index})`, reading, fields[index]);
    } else if (as === "nothing") named(checkCode(reading, row, scope), reading);
    else {
      const name = reading.variable && scope.declare(reading.variable);
      const code =
        as === "rows"
          ? `${row}.parts(${position}, ${itemCheckCode(inner!, scope)})`
          : accessCode(as, field, row, position, scope);
      const isIdle = as === "row" && inner!.fields.length === 0;
      statements.push(name === undefined || isIdle ? `${code};` : `const ${name} = ${code};`);
      if (as === "row") statements.push(...readingCode(inner!, scope));
    }
  }
  const constrained = fields.filter(({ field }) => isConstrained(field.attributes));
  return statements.concat(
    constrained.flatMap(({ field, variable: value }) =>
      constraintsCode(field, field.type, scope.nameOf(value!), scope),
    ),
  );
}

function itemCheckCode(reading: Reading, scope: Scope): string {
  if (reading.fields.length === 0) return "() => {}";
  const inner = scope.closure();
  return `(${inner.declare(reading.row)}) => ${braced(readingCode(reading, inner))}`;
}
