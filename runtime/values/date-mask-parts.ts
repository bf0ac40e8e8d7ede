/** Turns a date mask into the parts that reading and writing walk. */
import type { LocalDate } from "./calendar.js";
import { badMask, maskPieces } from "./mask-pieces.js";

/** What a part of a mask stands for. Those up to `Fraction` are digits; numbers make the reader's switch a jump. */
export const enum Unit {
  Year,
  ShortYear,
  Month,
  Day,
  DayOfYear,
  /** A number that follows from the date, such as its week. */
  Derived,
  Hour,
  HourFromOne,
  HalfDayHour,
  HalfDayHourFromOne,
  Minute,
  Second,
  Fraction,
  MonthName,
  Weekday,
  Era,
  HalfDay,
  Offset,
  ZoneName,
  Literal,
}

/** A run of one letter, or the text between two. */
export interface Part {
  readonly unit: Unit;
  /** As it was written, without apostrophes. */
  readonly text: string;
  /** The fewest and the most digits that reading takes. */
  least: number;
  most: number;
  /** How many of the digits ahead belong to the parts that follow with no separator. */
  reserved: number;
}

export const MONTHS = "January February March April May June July August September October November December".split(
  " ",
);
export const WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split(" ");
export const HALF_DAYS = ["AM", "PM"];

/** `yy` reads the hundred years from this one. */
export const PIVOT_YEAR = 1950;

/** Each letter's unit, and the digits that it needs at most. */
const LETTERS: Record<string, [Unit, number] | undefined> = {
  y: [Unit.Year, 4],
  M: [Unit.Month, 2],
  L: [Unit.Month, 2],
  d: [Unit.Day, 2],
  D: [Unit.DayOfYear, 3],
  u: [Unit.Derived, 1],
  F: [Unit.Derived, 1],
  W: [Unit.Derived, 1],
  w: [Unit.Derived, 2],
  H: [Unit.Hour, 2],
  k: [Unit.HourFromOne, 2],
  K: [Unit.HalfDayHour, 2],
  h: [Unit.HalfDayHourFromOne, 2],
  m: [Unit.Minute, 2],
  s: [Unit.Second, 2],
  S: [Unit.Fraction, 9],
  E: [Unit.Weekday, 0],
  G: [Unit.Era, 0],
  a: [Unit.HalfDay, 0],
  X: [Unit.Offset, 0],
  x: [Unit.Offset, 0],
  Z: [Unit.Offset, 0],
  z: [Unit.ZoneName, 0],
};

/** The number that `u`, `F`, `w` or `W` stands for. Weeks are those of ISO 8601, whatever the locale. */
export function derivedNumber(part: Part, date: LocalDate): number {
  switch (part.text[0]) {
    case "u":
      return date.dayOfWeek;
    case "F":
      return Math.ceil(date.day / 7);
    case "w":
      return date.week;
    default:
      return Math.floor((date.day - date.dayOfWeek + 10) / 7);
  }
}

/** A mask's parts; `isUtc` where it has Boomi's quoted 'Z', and `isAmbiguous` where digits could be split in two ways. */
export function parseDateMask(pattern: string): { parts: Part[]; isUtc: boolean; isAmbiguous: boolean } {
  const pieces = maskPieces(pattern);
  const runs: { text: string; isLetters: boolean }[] = [];
  for (const { text, isQuoted } of pieces) {
    const isLetters = !isQuoted && /[A-Za-z]/.test(text);
    const last = runs.at(-1);
    if (last?.isLetters === isLetters && (!isLetters || last.text[0] === text)) last.text += text;
    else runs.push({ text, isLetters });
  }
  const parts = runs.map(({ text, isLetters }) =>
    isLetters ? letterPart(pattern, text) : partOf(Unit.Literal, text, 0, 0),
  );
  const mistake = mistakeIn(parts);
  if (mistake !== undefined) throw badMask(pattern, mistake);
  const isUtc = pieces.some(({ text, isQuoted }) => isQuoted && text === "Z");
  return { parts, isUtc, isAmbiguous: !fixWidths(parts) };
}

/** Whether a mask has one of these units. */
export function hasUnit(parts: readonly Part[], ...units: Unit[]): boolean {
  return parts.some((part) => units.includes(part.unit));
}

/** Whether a mask has an hour of either clock. */
export function hasHour(parts: readonly Part[]): boolean {
  return hasUnit(parts, Unit.Hour, Unit.HourFromOne, Unit.HalfDayHour, Unit.HalfDayHourFromOne);
}

function partOf(unit: Unit, text: string, least: number, most: number): Part {
  return { unit, text, least, most, reserved: 0 };
}

function letterPart(pattern: string, text: string): Part {
  const count = text.length;
  // Java's newer formatter spells the year `uuuu`.
  const letter = text[0] === "u" && count > 1 ? "y" : text[0];
  if (letter === "Y")
    throw badMask(
      pattern,
      `has ${text}, the year of the week, which is wrong around New Year; use ${text.toLowerCase()}`,
    );
  const meaning = LETTERS[letter];
  if (meaning === undefined)
    throw badMask(pattern, `has the unknown letter ${letter}; put plain text in apostrophes, as in '${text}'`);
  const [unit, digits] = meaning;
  if (unit === Unit.Month && count > 2) return partOf(Unit.MonthName, text, 0, 0);
  if (digits > 0 && count > Math.max(digits, 4)) throw badMask(pattern, `has too many letters in ${text}`);
  if (unit === Unit.Year) return count === 2 ? partOf(Unit.ShortYear, text, 2, 4) : partOf(unit, text, 4, 4);
  return partOf(unit, text, 1, Math.max(digits, count));
}

/** The slips that Java takes without a word, and then writes or reads the wrong day. */
function mistakeIn(parts: readonly Part[]): string | undefined {
  if (parts.every((part) => part.unit === Unit.Literal)) return "has no letter for a part of a date or time";
  if (hasUnit(parts, Unit.DayOfYear) && hasUnit(parts, Unit.Month, Unit.MonthName) && !hasUnit(parts, Unit.Day))
    return "has D, the day of the year, beside a month; use d for the day of the month";
  const minutes = parts.filter((part) => part.unit === Unit.Minute).length;
  const hasDate = hasUnit(parts, Unit.Year, Unit.ShortYear, Unit.Day);
  if (hasDate && !hasUnit(parts, Unit.Month, Unit.MonthName) && minutes > (hasHour(parts) ? 1 : 0))
    return "has m, the minute, in its date; use M for the month";
  const letters = parts.filter((part) => part.unit !== Unit.Literal || !/^[:.]$/.test(part.text));
  if (
    minutes === 0 &&
    letters.some((part, index) => index > 0 && part.unit === Unit.Month && hasHour([letters[index - 1]]))
  )
    return "has M, the month, after its hour; use m for the minute";
  const hasOtherSeconds = hasUnit(parts, Unit.Second);
  if (!hasOtherSeconds && minutes > 0 && hasUnit(parts, Unit.Fraction))
    return "has S, the fraction of a second, but no second; use s for that";
  return undefined;
}

/** Numbers with no separator between them have their full width, but for one of a single letter. False if a run has two such. */
function fixWidths(parts: readonly Part[]): boolean {
  const isDigits = (part: Part | undefined): boolean => part !== undefined && part.unit <= Unit.Fraction;
  let isClear = true;
  let following = 0;
  let flexible = 0;
  for (let index = parts.length - 1; index >= 0; index--) {
    const part = parts[index];
    if (!isDigits(part)) following = flexible = 0;
    else if (isDigits(parts[index - 1]) || isDigits(parts[index + 1])) {
      if (part.unit !== Unit.Year && (part.text.length > 1 || part.unit === Unit.Fraction))
        part.least = part.most = part.text.length;
      if (part.least === part.most) following += part.most;
      else {
        part.reserved = following;
        if (++flexible > 1) isClear = false;
      }
    }
  }
  return isClear;
}
