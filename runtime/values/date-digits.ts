/** Reads the commonest kind of date straight from bytes: four digits of year and two each of month and day, at fixed places. */
import { LocalDate } from "./calendar.js";
import { isDate } from "./gregorian.js";

/** Two digits as a number, or something very negative. */
function pairAt(bytes: Uint8Array, at: number): number {
  const tens = bytes[at] - 48;
  const ones = bytes[at + 1] - 48;
  return tens >>> 0 > 9 || ones >>> 0 > 9 ? -10_000 : tens * 10 + ones;
}

export class DateDigits {
  private readonly length: number;
  private readonly year: number;
  private readonly month: number;
  private readonly day: number;
  /** The places of the two separators, and their byte; -1 if there are none. */
  private readonly first: number;
  private readonly second: number;
  private readonly separator: number;

  private constructor(pattern: string, separator: string) {
    this.length = pattern.length;
    this.year = pattern.indexOf("y");
    this.month = pattern.indexOf("M");
    this.day = pattern.indexOf("d");
    this.first = pattern.indexOf(separator);
    this.second = pattern.lastIndexOf(separator);
    this.separator = separator === "" ? -1 : separator.charCodeAt(0);
  }

  /** For a mask of that kind. */
  static of(pattern: string): DateDigits | undefined {
    const parts = /^(yyyy|MM|dd)([-/.]?)(?!\1)(yyyy|MM|dd)\2(?!\1|\3)(?:yyyy|MM|dd)$/.exec(pattern);
    return parts === null ? undefined : new DateDigits(pattern, parts[2]);
  }

  /** `undefined` for anything else, which may still be a date in a looser form. */
  read(bytes: Uint8Array, start: number, end: number): LocalDate | undefined {
    const { separator } = this;
    if (end - start !== this.length) return undefined;
    if (separator >= 0 && (bytes[start + this.first] !== separator || bytes[start + this.second] !== separator))
      return undefined;
    const year = pairAt(bytes, start + this.year) * 100 + pairAt(bytes, start + this.year + 2);
    const month = pairAt(bytes, start + this.month);
    const day = pairAt(bytes, start + this.day);
    return year >= 0 && isDate(year, month, day) ? new LocalDate(year, month, day) : undefined;
  }
}

/** ISO 8601. */
export const ISO_DATE = DateDigits.of("yyyy-MM-dd")!;
