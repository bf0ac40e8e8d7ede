import { isUtf8 } from "node:buffer";
import { fieldFailure } from "../../formats/row-failure.js";
import { Row } from "../../formats/row.js";
import { BINARY, NUMBER, SCALAR } from "../../formats/slots.js";
import { LocalDate, LocalDateTime } from "../../values/calendar.js";
import type { DateMask } from "../../values/date-mask.js";
import { Decimal } from "../../values/decimal.js";
import { Duration, type Instant } from "../../values/instant.js";
import type { NumberMask } from "../../values/number-mask.js";
import { type Zone, zone as zoneNamed } from "../../values/zone.js";

/** A double holds any number of this many digits. */
export const DOUBLE_DIGITS = 15;

/** How servers spell a duration: `1 day 02:00:00`, `+01 02:00:00.000` or `26:00:00`. */
const INTERVAL = /^(?:([+-]?)(\d+)( days?)? ?)??(?:([+-]?)(\d+):(\d\d):(\d\d)(?:\.(\d{1,3})0*)?)?$/;

function intervalOf(text: string): Duration | undefined {
  const [, daySign, days = 0, word, clockSign, hours, minutes = 0, seconds = 0, fraction = ""] =
    INTERVAL.exec(text) ?? [];
  if (hours === undefined && word === undefined) return undefined;
  const clock =
    ((Number(hours ?? 0) * 60 + Number(minutes)) * 60 + Number(seconds)) * 1000 + Number(fraction.padEnd(3, "0"));
  const signed = (sign: string | undefined, size: number): number => (sign === "-" ? -size : size);
  // Without the word, one sign serves both parts.
  const total = signed(daySign, Number(days) * 86_400_000) + signed(word ? clockSign : daySign || clockSign, clock);
  return Duration.parse(`${total < 0 ? "-" : ""}PT${(Math.abs(total) / 1000).toFixed(3)}S`);
}

/** A row of a result. It takes the forms in which servers give values, where no information is lost by that. */
export class SqlRow extends Row {
  override text(field: number): string {
    if (this.flags(field) & BINARY && !isUtf8(this.table.bytes.subarray(this.start(field), this.end(field)))) {
      throw fieldFailure(this, field, "text", "which is not UTF-8; declare it as bytes");
    }
    return super.text(field);
  }

  override int(field: number, mask?: NumberMask): number {
    return super.int(field, mask && this.maskFor(field, mask));
  }

  override float(field: number, mask?: NumberMask): number {
    return super.float(field, mask && this.maskFor(field, mask));
  }

  override decimal(field: number, scale?: number, mask?: NumberMask): Decimal {
    if (scale !== undefined && this.flags(field) & NUMBER && this.end(field) - this.start(field) > DOUBLE_DIGITS) {
      // SQLite sums decimals as doubles, whose last digits are noise.
      const value = Decimal.tryParse(Number(this.content(field)).toPrecision(DOUBLE_DIGITS));
      if (value !== undefined && value.scale > scale && value.round(scale).equals(value)) return value.withScale(scale);
    }
    return super.decimal(field, scale, mask && this.maskFor(field, mask));
  }

  /** Oracle has no date without a time. */
  override date(field: number, mask?: DateMask): LocalDate {
    const long = this.end(field) - this.start(field) > 10;
    const midnight = long && /^.{10}[T ]00:00:00(\.0*)?$/.test(this.content(field));
    return (midnight ? LocalDate.read(this.content(field), 0, 10) : undefined) ?? super.date(field, mask);
  }

  /** Zoneless values and instants meet in UTC. */
  override datetime(field: number, mask?: DateMask): LocalDateTime {
    const text = this.content(field);
    const local = text.length === 10 ? `${text}T00:00:00` : text.replace(/(Z|\+00(:00)?)$/, "");
    return LocalDateTime.read(local, 0, local.length) ?? super.datetime(field, mask);
  }

  override instant(field: number, mask?: DateMask, zone: Zone = zoneNamed("UTC")): Instant {
    return super.instant(field, mask, zone);
  }

  override duration(field: number): Duration {
    return intervalOf(this.content(field)) ?? super.duration(field);
  }

  /** A mask is for a column of text. It must not misread a column of numbers. */
  private maskFor(field: number, mask: NumberMask): NumberMask | undefined {
    return /^-?\d+(\.\d+)?(e[+-]?\d+)?$/.test(this.content(field)) ? undefined : mask;
  }

  private content(field: number): string {
    return this.flags(field) & SCALAR ? this.table.text(this.slot(field)) : "";
  }
}
