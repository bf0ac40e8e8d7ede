/** Whether a profile's fields, and those of the records inside it, fit its format. */
import type { Code } from "../../diagnostics/codes.js";
import { unwrap } from "../../ir/layout.js";
import type { Field, Format, RecordType } from "../../ir/types.js";
import type { Span } from "../../syntax/source.js";
import { type Context, incomplete, report } from "../context.js";
import { shown } from "../types/mismatch.js";
import { hasError } from "../types/relations.js";
import { dataKeyOf, dataNameOf, dataNameProblem } from "./data-names.js";

/** The nested records that one file has checked already, for each kind of format. */
export type Visited = Map<Format["kind"] | undefined, Set<RecordType>>;

interface Walk {
  readonly context: Context;
  readonly format: Format | undefined;
  readonly seen: Set<RecordType>;
  readonly queue: { record: RecordType; spanOf: (field: Field) => Span }[];
}

type Refuse = (code: Code, field: Field, message: string, hint?: string) => void;

const isUnsure = (field: Field): boolean =>
  hasError(field.type) || (field.attributes !== undefined && incomplete.has(field.attributes));

const holdsRecords = (field: Field): boolean => unwrap(field.type).item.kind === "record";

function checkNames(record: RecordType, format: Format | undefined, refuse: Refuse): void {
  const taken = new Map<string, Field>();
  for (const field of record.fields) {
    const key = dataKeyOf(field, format);
    const earlier = key === undefined ? undefined : taken.get(key);
    if (key !== undefined) taken.set(key, field);
    if (earlier === undefined || isUnsure(field) || isUnsure(earlier)) continue;
    const hint =
      format?.kind === "csv" ? "columns match ignoring case, spaces, `_` and `-`" : "give one of them another `@name`";
    const what = field.attributes?.text ? "the element's text" : JSON.stringify(dataNameOf(field));
    refuse(
      "duplicate-data-name",
      field,
      `\`${earlier.name}\` and \`${field.name}\` both stand for ${what} in the data`,
      hint,
    );
  }
}

function checkTree(record: RecordType, format: Format, refuse: Refuse): void {
  for (const field of record.fields) {
    const problem = dataNameProblem(field, format);
    if (problem !== undefined)
      refuse("bad-data-name", field, problem, "give the field another `@name`; a namespace is set with `@namespace`");
    if (format.kind === "xml" && unwrap(field.type).lists > 1) {
      refuse("nested-field", field, "XML cannot hold a list of lists", "put the inner list in a record");
    }
  }
}

function checkLine(record: RecordType, format: Format, refuse: Refuse): void {
  for (const field of record.fields.filter((candidate) => !isUnsure(candidate))) {
    const { width, tag } = field.attributes ?? {};
    if (holdsRecords(field) || unwrap(field.type).lists > 0) {
      const hint =
        "a line holds single values; a file with several kinds of line is a profile that has only nested profiles, each with a `@tag` field";
      refuse(
        "nested-field",
        field,
        `a \`${format.kind}\` line cannot hold \`${field.name}\`, which is ${shown(field.type)}`,
        hint,
      );
    } else if (format.kind !== "fixed") continue;
    else if (width === undefined) refuse("missing-width", field, `\`${field.name}\` needs a width`, "add `@width(n)`");
    else if (
      tag &&
      field.type.kind === "union" &&
      field.type.members.some((member) => Array.from(member).length > width)
    ) {
      refuse("bad-attribute", field, `the tag of \`${field.name}\` is wider than its field`);
    }
  }
}

const isGroupOfLines = (record: RecordType): boolean =>
  record.fields.length > 0 && record.fields.every((field) => holdsRecords(field) || hasError(field.type));

function checkGroupOfLines(record: RecordType, refuse: Refuse): void {
  for (const field of record.fields) {
    const part = unwrap(field.type).item;
    if (unwrap(field.type).lists > 1)
      refuse("nested-field", field, "lines cannot form a list of lists", "put the inner list in a profile");
    if (part.kind !== "record" || isGroupOfLines(part) || incomplete.has(part)) continue;
    if (part.fields.some((inner) => inner.attributes?.tag || isUnsure(inner))) continue;
    refuse(
      "missing-tag",
      field,
      `the lines of ${shown(part)} cannot be told from others`,
      'give it a field such as `kind: "D" @tag`',
    );
  }
}

function checkRecord({ context, format, seen, queue }: Walk, record: RecordType, spanOf: (field: Field) => Span): void {
  const refuse: Refuse = (code, field, message, hint) => report(context, code, spanOf(field), message, { hint });
  const isFlat = format?.kind === "csv" || format?.kind === "fixed";
  const isLine = isFlat && !isGroupOfLines(record);
  if (!isFlat || (isLine && record.format === format)) checkNames(record, format, refuse);
  if (format === undefined) return;
  if (isLine) return checkLine(record, format, refuse);
  if (isFlat) checkGroupOfLines(record, refuse);
  else checkTree(record, format, refuse);
  for (const field of record.fields) {
    const part = unwrap(field.type).item;
    if (part.kind !== "record" || seen.has(part)) continue;
    seen.add(part);
    // A mistake in a field of another file is shown at the field that leads there.
    queue.push({
      record: part,
      spanOf: ({ place }) => (place?.file === context.file.source ? place.span : spanOf(field)),
    });
  }
}

export function checkShape(
  context: Context,
  profile: RecordType,
  spanOf: (field: Field) => Span,
  visited: Visited,
): void {
  const { format } = profile;
  const seen = visited.get(format?.kind) ?? new Set();
  visited.set(format?.kind, seen);
  const walk: Walk = { context, format, seen, queue: [{ record: profile, spanOf }] };
  for (const next of walk.queue) checkRecord(walk, next.record, next.spanOf);
}
