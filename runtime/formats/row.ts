import type { Layout } from "./layout.js";
import { LocalDate, LocalDateTime, LocalTime } from "../values/calendar.js";
import type { Index } from "../values/compare.js";
import { ISO_DATE } from "../values/date-digits.js";
import type { DateMask } from "../values/date-mask.js";
import { Decimal } from "../values/decimal.js";
import { Duration, Instant } from "../values/instant.js";
import type { Json } from "../values/json.js";
import type { NumberMask } from "../values/number-mask.js";
import type { Units } from "../values/units.js";
import type { Zone } from "../values/zone.js";
import type { Choices } from "./choices.js";
import { cacheOf, KeyCache } from "./key-cache.js";
import { respelled } from "./date-spellings.js";
import { fieldFailure } from "./row-failure.js";
import { BOOLEANS, boolSpellingAt, bytesAt, choiceAt, decimalAt, floatAt, formOf } from "./row-values.js";
import { intAt, jsonAt, temporalAt, textAt } from "./row-values.js";
import { BINARY, BOOLEAN, END, ESCAPED, FLAGS, INDIRECT, LINK, LIST, NULL, NUMBER, RECORD } from "./slots.js";
import { isCopyable, SCALAR, SLOT, START, VALUE, WIDE } from "./slots.js";
import type { Table } from "./table.js";

/** The part of a profile that reads its fields. */
export interface Reads<T> {
  fromRow(row: Row): T;
}

/** Any number of this many digits is a safe integer. */
const SAFE_DIGITS = 15;
const POWERS = Array.from({ length: SAFE_DIGITS + 1 }, (_, power) => Number(`1e${power}`));
const MINUS = 45;
const POINT = 46;
const COMMA = 44;
const ZERO = 48;
/** A smaller document has too few records for their texts to be worth remembering. */
const LARGE_TABLE_BYTES = 32 * 1024;
const FEW_VALUES = 256;

const itself = (text: string): string => text;

/**
 * One record of any format, whose fields are read by their position in its layout. A field that does not hold what is asked
 * for throws a `data` failure that names it. A row is valid until its cursor moves on.
 */
export class Row {
  declare readonly table: Table;
  /** The slot of field 0. */
  declare base: number;
  /** For messages: the row that holds this one, in which field, and as which item (or -1). */
  declare readonly parent: Row | undefined;
  declare position: number;
  declare index: number;
  /** It is an item of a list, with the value at position 0. */
  declare isItem: boolean;
  /** The number of decimal places that `units` last found. */
  declare places: number;
  declare private child: Row | undefined;

  constructor(table: Table, parent: Row | undefined) {
    this.table = table;
    this.base = 0;
    this.parent = parent;
    this.position = 0;
    this.index = -1;
    this.isItem = false;
    this.places = 0;
    this.child = undefined;
  }

  slot(field: number): number {
    return this.base + field * SLOT;
  }

  flags(field: number): number {
    return this.table.slots[this.base + field * SLOT + FLAGS];
  }

  start(field: number): number {
    return this.table.slots[this.base + field * SLOT + START];
  }

  end(field: number): number {
    return this.table.slots[this.base + field * SLOT + END];
  }

  /** Whether there is a value: the field is not missing, null, empty or only spaces. */
  has(field: number): boolean {
    const flags = this.flags(field);
    if ((flags & VALUE) === 0) return false;
    if ((flags & (SCALAR | BINARY)) !== SCALAR) return true;
    if ((flags & ESCAPED) === 0) {
      const start = this.start(field);
      if (start === this.end(field)) return false;
      const first = this.table.bytes[start];
      if (first > 32 && first < 128) return true;
    }
    return this.table.text(this.slot(field)).trim() !== "";
  }

  /** `has` for a `text` field, where spaces, an empty XML element and an empty JSON string are values. */
  hasText(field: number): boolean {
    return (this.flags(field) & VALUE) !== 0;
  }

  /** What a field without a value is: null, or absent. */
  none(field: number): null | undefined {
    return this.flags(field) & NULL ? null : undefined;
  }

  /** What a field without a value is when it has a default. */
  orDefault<T>(field: number, value: T): T | null {
    return this.flags(field) & NULL ? null : value;
  }

  text(field: number): string {
    const { table } = this;
    const { slots } = table;
    const at = (this.base + field * SLOT) | 0;
    const start = slots[at + START];
    const end = slots[at + END];
    const flags = slots[at + FLAGS];
    if (table.length > LARGE_TABLE_BYTES && isCopyable(flags)) {
      // Records that are kept then share one string for each country or status.
      const repeats = (table.repeats[field] ??= new KeyCache(itself, FEW_VALUES));
      if (repeats.takes(end - start)) return repeats.get(table, start, end);
    }
    if ((flags & (SCALAR | INDIRECT)) === SCALAR) return table.ascii(start, end);
    if (this.flags(field) & BOOLEAN) throw fieldFailure(this, field, "text");
    return textAt(this, field, "text");
  }

  /** Fails as `text` would, without making the string. */
  checkText(field: number): void {
    if (!isCopyable(this.flags(field))) this.text(field);
  }

  /** `checkText` for the fields from `first` to `last`. */
  checkTexts(first: number, last: number): void {
    const { slots } = this.table;
    for (let field = first, at = this.slot(first) + FLAGS; field <= last; field++, at += SLOT) {
      if (!isCopyable(slots[at])) this.text(field);
    }
  }

  /** `text`, for a field that is likely to hold the same again. */
  key(field: number): string {
    const cache = (this.table.keys[field] ??= new KeyCache(itself));
    return this.fits(field, cache) ? cache.get(this.table, this.start(field), this.end(field)) : this.text(field);
  }

  /** What an index has under a `text` field. */
  lookUp<V>(field: number, index: Index<string, V>): V | undefined {
    const cache = cacheOf(index);
    return cache === undefined || !this.fits(field, cache)
      ? index.get(this.text(field))
      : cache.get(this.table, this.start(field), this.end(field));
  }

  /** Whether a `text` field holds this. */
  equals(field: number, text: string): boolean {
    const flags = this.flags(field);
    if (!isCopyable(flags)) return this.text(field) === text;
    const { bytes } = this.table;
    const start = this.start(field);
    const length = this.end(field) - start;
    if (flags & WIDE) return length >= text.length && length <= text.length * 3 && this.text(field) === text;
    if (length !== text.length) return false;
    for (let index = 0; index < length; index++) if (bytes[start + index] !== text.charCodeAt(index)) return false;
    return true;
  }

  optionalText(field: number): string | null | undefined {
    return this.hasText(field) ? this.text(field) : this.none(field);
  }

  oneOf<T extends string>(field: number, among: Choices<T>): T {
    return this.spelled(field, among) ?? choiceAt(this, field, among);
  }

  bool(field: number): boolean {
    const first = (this.spelled(field, BOOLEANS) ?? boolSpellingAt(this, field))[0];
    return first === "t" || first === "1" || first === "y";
  }

  /** Bytes, from Base64. */
  bytes(field: number): Uint8Array {
    return bytesAt(this, field);
  }

  json(field: number): Json {
    return jsonAt(this, field);
  }

  /**
   * The digits of a number in its usual form, as an integer, leaving the count of those after the mark in `places`.
   * NaN for any other form, which `int`, `float` and `decimal` go on to read or refuse.
   */
  units(field: number): number {
    const flags = this.flags(field);
    if ((flags & (SCALAR | ESCAPED)) !== SCALAR) return NaN;
    const { bytes } = this.table;
    const end = this.end(field);
    let start = this.start(field);
    const negative = bytes[start] === MINUS;
    if (negative) start++;
    if (end <= start || end - start > SAFE_DIGITS) return NaN;
    let units = 0;
    let mark = -1;
    for (let at = start; at < end; at++) {
      const digit = bytes[at] - ZERO;
      if (digit >>> 0 <= 9) units = units * 10 + digit;
      else if (mark < 0 && at > start) mark = at;
      else return NaN;
    }
    const places = mark < 0 ? 0 : end - mark - 1;
    if (mark >= 0 && !this.isDecimalMark(bytes[mark], places, flags)) return NaN;
    this.places = places;
    return negative ? 0 - units : units;
  }

  int(field: number, mask?: NumberMask): number {
    const units = mask === undefined ? this.smallUnits(field, 0) : -1;
    return units >= 0 ? units : this.anyInt(field, mask);
  }

  float(field: number, mask?: NumberMask): number {
    const units = mask === undefined ? this.units(field) : NaN;
    // Both numbers are exact, so their quotient is the nearest float.
    return Number.isNaN(units) ? floatAt(this, field, mask) : units / POWERS[this.places];
  }

  decimal(field: number, scale?: number, mask?: NumberMask): Decimal {
    const small = scale === undefined || mask !== undefined ? -1 : this.smallUnits(field, scale);
    return small >= 0 ? Decimal.fromUnits(small, scale!) : this.anyDecimal(field, scale, mask);
  }

  private anyDecimal(field: number, scale: number | undefined, mask: NumberMask | undefined): Decimal {
    const units = mask === undefined ? this.units(field) : NaN;
    if (!Number.isNaN(units)) {
      const { places } = this;
      if (scale === undefined || scale === places) return Decimal.fromUnits(units, places);
      const padded = scale > places ? units * POWERS[scale - places] : NaN;
      if (Number.isSafeInteger(padded)) return Decimal.fromUnits(padded, scale);
    }
    return decimalAt(this, field, scale, mask);
  }

  /** The units of `decimal(field, scale)`. */
  scaled(field: number, scale: number): Units {
    const units = this.smallUnits(field, scale);
    return units >= 0 ? units : this.anyDecimal(field, scale, undefined).units;
  }

  date(field: number, mask?: DateMask): LocalDate {
    const { slots, bytes } = this.table;
    const at = this.slot(field);
    const digits = mask === undefined ? ISO_DATE : mask.digits;
    const date = isCopyable(slots[at + FLAGS]) ? digits?.read(bytes, slots[at + START], slots[at + END]) : undefined;
    return date ?? this.anyDate(field, mask);
  }

  time(field: number, mask?: DateMask): LocalTime {
    return this.temporal(field, readTime, mask, undefined) ?? this.looseTemporal(field, "time", readTime, mask);
  }

  datetime(field: number, mask?: DateMask): LocalDateTime {
    return (
      this.temporal(field, readDateTime, mask, undefined) ?? this.looseTemporal(field, "datetime", readDateTime, mask)
    );
  }

  instant(field: number, mask?: DateMask, zone?: Zone): Instant {
    return (
      this.temporal(field, readInstant, mask, zone) ?? this.looseTemporal(field, "instant", readInstant, mask, zone)
    );
  }

  duration(field: number): Duration {
    return temporalAt(this, field, "a duration", "like 90s or PT1M30S", (text, start, end) =>
      Duration.read(text, start, end),
    );
  }

  record<T>(field: number, profile: Reads<T>): T {
    return profile.fromRow(this.nested(field));
  }

  records<T>(field: number, profile: Reads<T>): T[] {
    const values: T[] = [];
    const count = this.count(field);
    for (let item = this.items(field); values.length < count; item.advance()) {
      values.push(profile.fromRow(item.nested(0)));
    }
    return values;
  }

  list<T>(field: number, readItem: (item: Row) => T): T[] {
    const values: T[] = [];
    const count = this.count(field);
    for (let item = this.items(field); values.length < count; item.advance()) values.push(readItem(item));
    return values;
  }

  /** The row of a nested record. It is valid until this row's next `nested` or `items`. */
  nested(field: number): Row {
    if ((this.flags(field) & RECORD) === 0) throw fieldFailure(this, field, "a record");
    return this.descend(field, false);
  }

  /** A row of its own for a nested record, which is valid as long as this one. */
  part(field: number): Row {
    if ((this.flags(field) & RECORD) === 0) throw fieldFailure(this, field, "a record");
    return this.partAt(field, this.start(field), -1);
  }

  /** The same for each record of a list, which `check` is shown in turn. */
  parts(field: number, check?: (item: Row) => void): Row[] {
    const count = this.count(field);
    const { slots } = this.table;
    const parts = Array<Row>(count);
    for (let index = 0, item = this.start(field); index < count; index++, item = slots[item + LINK]) {
      if ((slots[item + FLAGS] & RECORD) === 0) this.list(field, (row) => row.nested(0));
      parts[index] = this.partAt(field, slots[item + START], index);
      check?.(parts[index]);
    }
    return parts;
  }

  /** The length of a list. One that is missing or null has none. */
  count(field: number): number {
    const flags = this.flags(field);
    if (flags & LIST) return this.end(field);
    if (flags & VALUE) throw fieldFailure(this, field, "a list");
    return 0;
  }

  /** The first of a list's `count` items, which `advance` moves on. It is valid until this row's next `nested` or `items`. */
  items(field: number): Row {
    return this.descend(field, true);
  }

  advance(): void {
    this.base = this.table.slots[this.base + LINK];
    this.index++;
  }

  private partAt(field: number, base: number, index: number): Row {
    const part = new Row(this.table, this);
    part.base = base;
    part.position = field;
    part.index = index;
    return part;
  }

  private descend(field: number, isItem: boolean): Row {
    const child = (this.child ??= new Row(this.table, this));
    child.base = this.start(field);
    child.position = field;
    child.index = isItem ? 0 : -1;
    child.isItem = isItem;
    return child;
  }

  private isDirect(field: number): boolean {
    return (this.flags(field) & (SCALAR | INDIRECT)) === SCALAR;
  }

  private spelled<T extends string>(field: number, among: Choices<T>): T | undefined {
    if ((this.flags(field) & (SCALAR | ESCAPED | WIDE)) !== SCALAR) return undefined;
    return among.spelled(this.table.bytes, this.start(field), this.end(field));
  }

  /** Three digits after a mark that is not known could be thousands. */
  private isDecimalMark(byte: number, places: number, flags: number): boolean {
    const { marks } = this.table.syntax;
    if (flags & NUMBER) return byte === POINT;
    if (marks === "either") return places !== 3 && (byte === POINT || byte === COMMA);
    return byte === (marks === "declaredComma" ? COMMA : POINT);
  }

  private fits(field: number, cache: KeyCache<unknown>): boolean {
    return isCopyable(this.flags(field)) && cache.takes(this.end(field) - this.start(field));
  }

  private anyDate(field: number, mask: DateMask | undefined): LocalDate {
    return this.temporal(field, readDate, mask, undefined) ?? this.looseTemporal(field, "date", readDate, mask);
  }

  /** The units of a number of up to nine characters that has no sign and exactly `scale` places; else -1. */
  private smallUnits(field: number, scale: number): number {
    const { slots, bytes } = this.table;
    const at = (this.base + field * SLOT) | 0;
    const start = slots[at + START];
    const end = slots[at + END];
    const point = scale === 0 ? end : (end - scale - 1) | 0;
    if ((slots[at + FLAGS] & (SCALAR | ESCAPED)) !== SCALAR || point <= start || end - start > 9) return -1;
    let units = 0;
    for (let position = start; position < end; position++) {
      const digit = (bytes[position] - ZERO) | 0;
      if (position !== point) {
        if (digit >>> 0 > 9) return -1;
        units = (Math.imul(units, 10) + digit) | 0;
      } else if (!this.isDecimalMark(digit + ZERO, scale, slots[at + FLAGS])) return -1;
    }
    return units;
  }

  private anyInt(field: number, mask: NumberMask | undefined): number {
    const units = mask === undefined ? this.units(field) : NaN;
    return !Number.isNaN(units) && this.places === 0 ? units : intAt(this, field, mask);
  }

  private temporal<T>(field: number, read: ReadTemporal<T>, mask?: DateMask, zone?: Zone): T | undefined {
    if (!this.isDirect(field)) return undefined;
    return read(this.table.latin1(), this.start(field), this.end(field), mask, zone);
  }

  private looseTemporal<T>(field: number, kind: Temporal, read: ReadTemporal<T>, mask?: DateMask, zone?: Zone): T {
    const [wanted, example] = TEMPORALS[kind];
    const offset = kind === "instant" && zone === undefined ? "; it needs an offset, or a `@zone`" : "";
    return temporalAt(this, field, wanted, formOf(mask, example) + offset, (text, start, end) => {
      const value = read(text, start, end, mask, zone);
      // A mask that starts with the year may have its own order for day and month.
      const plain =
        value === undefined && !/^y+\W*d/.test(mask?.pattern ?? "") ? respelled(text, kind === "date") : undefined;
      return plain === undefined ? value : read(plain, 0, plain.length, undefined, zone);
    });
  }
}

/** Whether a layout can also read its records. */
export const isProfile = (layout: Layout): layout is Layout & Reads<unknown> => "fromRow" in layout;

const TEMPORALS = {
  date: ["a date", "2024-01-31"],
  time: ["a time", "13:45:00"],
  datetime: ["a date and time", "2024-01-31T13:45:00"],
  instant: ["an instant", "2024-01-31T13:45:00Z"],
} as const;

type Temporal = keyof typeof TEMPORALS;
type ReadTemporal<T> = (text: string, start: number, end: number, mask?: DateMask, zone?: Zone) => T | undefined;

const readDate: ReadTemporal<LocalDate> = (text, start, end, mask) =>
  mask?.readDate(text, start, end) ?? LocalDate.read(text, start, end);
const readTime: ReadTemporal<LocalTime> = (text, start, end, mask) =>
  mask?.readTime(text, start, end) ?? LocalTime.read(text, start, end);
const readDateTime: ReadTemporal<LocalDateTime> = (text, start, end, mask) =>
  mask?.readDateTime(text, start, end) ?? LocalDateTime.read(text, start, end);
const readInstant: ReadTemporal<Instant> = (text, start, end, mask, zone) =>
  mask?.readInstant(text, start, end, zone) ?? Instant.read(text, start, end, zone);
