/** Reads a text by the parts of a date mask. */
import { scannedDate } from "./calendar.js";
import { derivedNumber, HALF_DAYS, MONTHS, type Part, PIVOT_YEAR, Unit, WEEKDAYS } from "./date-mask-parts.js";
import { digitsEnd } from "./digits.js";
import { daysBeforeMonth, epochDayOf, isDate, monthOf, weekdayOf } from "./gregorian.js";
import { scanFraction, scanned, scanNumber, scanOffset } from "./iso.js";

const ERAS = ["AD"];
/** The zones that mail and HTTP headers name, and those of Central Europe, with their offsets in hours. */
const ZONES = {
  UTC: 0,
  GMT: 0,
  EST: -5,
  EDT: -4,
  CST: -6,
  CDT: -5,
  MST: -7,
  MDT: -6,
  PST: -8,
  PDT: -7,
  CET: 1,
  CEST: 2,
};
const ZONE_NAMES = Object.keys(ZONES);
const ZONE_HOURS = Object.values(ZONES);

/** The derived numbers that were read, at their parts' positions, until the date is known. */
const derived: number[] = [];

/** Fills `scanned` from a slice, if all of it fits the mask and its parts agree. */
export function scanByMask(parts: readonly Part[], text: string, start: number, end: number): boolean {
  let year = 2000;
  let month = -1;
  let day = -1;
  let dayOfYear = -1;
  let weekday = -1;
  let hour = -1;
  let halfDayHour = -1;
  let halfDay = -1;
  let hasDerived = false;
  scanned.minute = scanned.second = scanned.nanosecond = scanned.offsetMinutes = 0;

  let position = start;
  for (let index = 0; index < parts.length; index++) {
    const part = parts[index];
    const from = position;
    if (part.unit === Unit.Literal) {
      const isPlain =
        part.text.length === 1 && from < end && part.text.charCodeAt(0) === text.charCodeAt(from) && part.text !== " ";
      position = isPlain ? from + 1 : scanLiteral(part.text, text, from, end);
      if (position < 0) return false;
      continue;
    }
    position =
      part.unit < Unit.Fraction && part.reserved === 0
        ? scanNumber(text, from, end, part.least, part.most)
        : scanOther(part, text, from, end);
    if (position < 0) return false;
    const value = scanned.number;
    switch (part.unit) {
      case Unit.Year:
        year = value;
        break;
      case Unit.ShortYear:
        if (position - from === 3) return false;
        year = position - from === 4 ? value : PIVOT_YEAR + ((value + 100 - (PIVOT_YEAR % 100)) % 100);
        break;
      case Unit.Month:
      case Unit.MonthName:
        if (month >= 0 && month !== value) return false;
        month = value;
        break;
      case Unit.Day:
        day = value;
        break;
      case Unit.DayOfYear:
        dayOfYear = value;
        break;
      case Unit.Derived:
        derived[index] = value;
        hasDerived = true;
        break;
      case Unit.Weekday:
        weekday = value;
        break;
      case Unit.Hour:
        hour = value;
        break;
      case Unit.HourFromOne:
        if (value < 1 || value > 24) return false;
        hour = value % 24;
        break;
      case Unit.HalfDayHour:
        if (value > 11) return false;
        halfDayHour = value;
        break;
      case Unit.HalfDayHourFromOne:
        if (value < 1 || value > 12) return false;
        halfDayHour = value % 12;
        break;
      case Unit.HalfDay:
        halfDay = value - 1;
        break;
      case Unit.Minute:
        scanned.minute = value;
        break;
      case Unit.Second:
        scanned.second = value;
        break;
    }
  }
  if (position !== end) return false;

  if (hour < 0) hour = Math.max(halfDayHour, 0) + (halfDay === 1 ? 12 : 0);
  else if ((halfDay >= 0 && hour >= 12 !== (halfDay === 1)) || (halfDayHour >= 0 && hour % 12 !== halfDayHour))
    return false;
  if (hour > 23 || scanned.minute > 59 || scanned.second > 59) return false;
  scanned.hour = hour;
  if (!settleDate(year, month, day, dayOfYear)) return false;
  if (weekday >= 0 && weekday !== weekdayOf(epochDayOf(year, scanned.month, scanned.day))) return false;
  return !hasDerived || derivedAgree(parts);
}

/** Takes the date from the day of the year, if there is one. A part that was not read is -1. */
function settleDate(year: number, month: number, day: number, dayOfYear: number): boolean {
  scanned.year = year;
  if (dayOfYear < 0) {
    scanned.month = month < 0 ? 1 : month;
    scanned.day = day < 0 ? 1 : day;
    return isDate(year, scanned.month, scanned.day);
  }
  if (dayOfYear < 1 || dayOfYear > daysBeforeMonth(year, 13)) return false;
  scanned.month = monthOf(year, dayOfYear);
  scanned.day = dayOfYear - daysBeforeMonth(year, scanned.month);
  return (month < 0 || month === scanned.month) && (day < 0 || day === scanned.day);
}

function derivedAgree(parts: readonly Part[]): boolean {
  const date = scannedDate();
  return parts.every((part, index) => part.unit !== Unit.Derived || derivedNumber(part, date) === derived[index]);
}

function scanOther(part: Part, text: string, start: number, end: number): number {
  switch (part.unit) {
    case Unit.MonthName:
      return scanName(MONTHS, text, start, end);
    case Unit.Weekday:
      return scanName(WEEKDAYS, text, start, end);
    case Unit.HalfDay:
      return scanName(HALF_DAYS, text, start, end);
    case Unit.Era:
      return scanName(ERAS, text, start, end);
    case Unit.Offset:
    case Unit.ZoneName:
      return scanZone(text, start, end);
    case Unit.Fraction: {
      if (part.least < part.most) return scanFraction(text, start, end);
      const stop = start + part.most;
      return stop <= end && scanFraction(text, start, stop) === stop ? stop : -1;
    }
    default:
      return scanNumber(text, start, digitsEnd(text, start, end) - part.reserved, part.least, part.most);
  }
}

/** Finds a name, whole or cut to three letters or more, in any letter case. Its place, from 1, is `scanned.number`. */
function scanName(names: readonly string[], text: string, start: number, end: number): number {
  for (let index = 0; index < names.length; index++) {
    const name = names[index];
    let length = 0;
    while (
      length < name.length &&
      start + length < end &&
      lower(text.charCodeAt(start + length)) === lower(name.charCodeAt(length))
    )
      length++;
    if (length >= Math.min(name.length, 3)) {
      scanned.number = index + 1;
      return start + length;
    }
  }
  return -1;
}

function scanZone(text: string, start: number, end: number): number {
  const position = scanName(ZONE_NAMES, text, start, end);
  if (position < 0) return scanOffset(text, start, end);
  const hours = ZONE_HOURS[scanned.number - 1];
  if (position - start < ZONE_NAMES[scanned.number - 1].length) return -1;
  scanned.offsetMinutes = hours * 60;
  const hasOffset = hours === 0 && position < end && (text[position] === "+" || text[position] === "-");
  return hasOffset ? scanOffset(text, position, end) : position;
}

/** Letter case is free, and spaces stand for any number of spaces. */
function scanLiteral(literal: string, text: string, start: number, end: number): number {
  let position = start;
  for (let index = 0; index < literal.length; index++) {
    const expected = literal.charCodeAt(index);
    if (!isSpace(expected)) {
      if (position >= end || lower(text.charCodeAt(position++)) !== lower(expected)) return -1;
    } else if (index === 0 || !isSpace(literal.charCodeAt(index - 1))) {
      const from = position;
      while (position < end && isSpace(text.charCodeAt(position))) position++;
      if (position === from) return -1;
    }
  }
  return position;
}

/** Newer systems put a no-break space before AM and PM. */
function isSpace(code: number): boolean {
  return code === 32 || code === 0xa0 || code === 0x202f;
}

function lower(code: number): number {
  return code >= 65 && code <= 90 ? code + 32 : code;
}
