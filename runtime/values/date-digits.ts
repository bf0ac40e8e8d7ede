/** Reads the commonest kind of date straight from bytes: four digits of year and two each of month and day, at fixed places. */
import { LocalDate, LocalDateTime, LocalTime } from "./calendar.js";
import { fewDigits } from "./digit-words.js";
import { isDate, MILLION } from "./gregorian.js";

export class DateDigits {
  declare private readonly length: number;
  declare private readonly year: number;
  declare private readonly month: number;
  declare private readonly day: number;
  /** The places of the two separators, and their byte; -1 if there are none. */
  declare private readonly first: number;
  declare private readonly second: number;
  declare private readonly separator: number;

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
  read(words: DataView, start: number, end: number): LocalDate | undefined {
    const { separator } = this;
    if (end - start !== this.length) return undefined;
    if (separator >= 0) {
      if (words.getUint8(start + this.first) !== separator) return undefined;
      if (words.getUint8(start + this.second) !== separator) return undefined;
    }
    const year = fewDigits(words, start + this.year, 4);
    const month = fewDigits(words, start + this.month, 2);
    const day = fewDigits(words, start + this.day, 2);
    return year >= 0 && isDate(year, month, day) ? new LocalDate(year, month, day) : undefined;
  }
}

/** ISO 8601. */
export const ISO_DATE = DateDigits.of("yyyy-MM-dd")!;

const COLON = 58;

/** `2024-01-31T13:45:00`, perhaps with a space for the `T` and with three places of a second; `undefined` for any other form. */
export function isoDateTime(words: DataView, start: number, end: number): LocalDateTime | undefined {
  const hasFraction = end - start === 23 && words.getUint8(start + 19) === 46;
  if (end - start !== 19 && !hasFraction) return undefined;
  const between = words.getUint8(start + 10);
  if (
    (between !== 84 && between !== 32) ||
    words.getUint8(start + 13) !== COLON ||
    words.getUint8(start + 16) !== COLON
  )
    return undefined;
  const date = ISO_DATE.read(words, start, start + 10);
  const hour = fewDigits(words, start + 11, 2);
  const minute = fewDigits(words, start + 14, 2);
  const second = fewDigits(words, start + 17, 2);
  const millisecond = hasFraction ? fewDigits(words, start + 20, 3) : 0;
  if (date === undefined || (hour | minute | second | millisecond) < 0 || hour > 23 || minute > 59 || second > 59)
    return undefined;
  return new LocalDateTime(date, new LocalTime(hour, minute, second, millisecond * MILLION));
}
