/** Turns an event's Avro payload into JSON in which dates are ISO 8601, and a change event holds only what changed. */
import type * as Avro from "avsc";
import { type Json, JsonNumber } from "../../values/json.js";
import { base64Of } from "../../values/operators.js";
import { isObject, type JsonObject, member, textAt } from "../http/message.js";
import { eventsDriver } from "./pubsub.js";
import { numberText } from "./soql.js";

type RecordType = Avro.types.RecordType;

/** A decoded event. */
export interface Payload {
  readonly fields: JsonObject;
  /** When it was published, in epoch milliseconds, if it says. */
  readonly publishedAt: number | undefined;
  /** The fields whose values came as differences from their old values. They are left out of `fields`. */
  readonly diffFields: readonly string[];
}

/** A field's Salesforce type stands in its `doc`, as in `Data:DateOnly:00N…`; its Avro type is only `long`. */
function longOf(value: bigint | number, doc: string): Json {
  const kind = /(?:^|:)(DateOnly|TimeOnly|DateTime|CreatedDate)(?::|$)/.exec(doc)?.[1];
  if (kind === undefined) return new JsonNumber(String(value));
  const text = new Date(Number(value)).toISOString();
  return kind === "DateOnly" ? text.slice(0, -14) : kind === "TimeOnly" ? text.slice(-13, -1) : text;
}

const branchesOf = (type: Avro.Type): Avro.Type[] =>
  type.typeName.startsWith("union") ? (type as Avro.types.WrappedUnionType).types : [type];

function jsonOfAvro(value: unknown, type: Avro.Type, doc: string): Json {
  if (value === null) return null;
  if (type.typeName.startsWith("union")) {
    const [[name, inner]] = Object.entries(value as object);
    return jsonOfAvro(
      inner,
      branchesOf(type).find((branch) => branch.branchName === name)!,
      doc,
    );
  }
  if (typeof value === "bigint" || type.typeName === "int") return longOf(value as bigint | number, doc);
  if (typeof value === "number") return Number.isFinite(value) ? new JsonNumber(numberText(value)) : String(value);
  if (typeof value === "string" || typeof value === "boolean") return value;
  if (value instanceof Uint8Array) return base64Of(value);
  if (Array.isArray(value)) return value.map((item) => jsonOfAvro(item, (type as Avro.types.ArrayType).itemsType, doc));
  const parts = Object.entries(value as object).map(([name, part]) => {
    if (type.typeName === "map")
      return [name, jsonOfAvro(part, (type as Avro.types.MapType).valuesType as Avro.Type, doc)];
    const field = (type as RecordType).field(name) as Avro.types.Field & { doc?: string };
    return [name, jsonOfAvro(part, field.type, field.doc ?? "")];
  });
  return Object.fromEntries(parts) as JsonObject;
}

/** The paths that a header's bitmaps stand for: `0x…` marks fields of the event, and `4-0x…` parts of its field 4. */
function pathsIn(bitmaps: Json | undefined, schema: RecordType): string[] {
  return (Array.isArray(bitmaps) ? bitmaps : []).flatMap((bitmap) => {
    const [, parent, bits] = /^(?:(\d+)-)?(0x[\da-f]+)$/i.exec(textAt(bitmap) ?? "") ?? [];
    if (bits === undefined) throw new Error("its header holds a list of fields that is not a bitmap");
    const compound = parent === undefined ? undefined : schema.fields[Number(parent)];
    const owner = compound
      ? (branchesOf(compound.type).find(({ typeName }) => typeName === "record") as RecordType)
      : schema;
    const marked = owner.fields.filter((_, index) => (BigInt(bits) >> BigInt(index)) & 1n);
    return marked.map(({ name }) => (compound === undefined ? name : `${compound.name}.${name}`));
  });
}

function withoutNulls(object: JsonObject): JsonObject {
  const present = Object.entries(object).filter(([, value]) => value !== null);
  return Object.fromEntries(present.map(([name, value]) => [name, isObject(value) ? withoutNulls(value) : value]));
}

/** In a change event, null means "unchanged" unless the header says that the field was emptied. */
function changeOf(event: JsonObject, schema: RecordType): Payload {
  const fields = withoutNulls(event);
  const header = fields.ChangeEventHeader as JsonObject;
  const [changedFields, nulledFields, diffFields] = ["changedFields", "nulledFields", "diffFields"].map((name) =>
    pathsIn(header[name], schema),
  );
  Object.assign(header, { changedFields, nulledFields, diffFields });
  for (const path of nulledFields) {
    const [name, part] = path.split(".");
    const compound = fields[name];
    if (part !== undefined) fields[name] = { ...(isObject(compound) && compound), [part]: null };
    else if (!isObject(compound)) fields[name] = null;
  }
  for (const name of diffFields) delete fields[name];
  return { fields, diffFields, publishedAt: Number(textAt(header, "commitTimestamp")) || undefined };
}

/** The decoder of one schema. */
export function payloadDecoder(schemaJson: string): (payload: Buffer) => Payload {
  const { Type, types } = eventsDriver<typeof Avro>("avsc");
  // Commit numbers pass 2^53.
  const long = types.LongType.__with({
    fromBuffer: (buffer: Buffer) => buffer.readBigInt64LE(),
    toBuffer: (value: bigint) => Buffer.from(BigInt64Array.of(value).buffer),
    fromJSON: BigInt,
    toJSON: Number,
    isValid: (value: unknown) => typeof value === "bigint",
    compare: (a: bigint, b: bigint) => Number(a > b) - Number(a < b),
  }) as unknown as Avro.Type;
  const schema = Type.forSchema(JSON.parse(schemaJson) as Avro.Schema, {
    wrapUnions: true,
    registry: { long },
  }) as RecordType;
  return (payload) => {
    const fields = jsonOfAvro(schema.fromBuffer(payload), schema, "") as JsonObject;
    if (isObject(member(fields, "ChangeEventHeader"))) return changeOf(fields, schema);
    return { fields, diffFields: [], publishedAt: Date.parse(textAt(fields, "CreatedDate") ?? "") || undefined };
  };
}
