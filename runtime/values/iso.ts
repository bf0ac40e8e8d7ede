/** Scanners of ISO 8601. Each fills `scanned` and gives the position after what it read, or -1. */
import { digitsEnd, isDigit } from "./digits.js";
import { isDate } from "./gregorian.js";

/** What the last scan found. One object serves every scan, so that reading allocates only its result. */
export const scanned = {
  year: 0,
  month: 0,
  day: 0,
  hour: 0,
  minute: 0,
  second: 0,
  nanosecond: 0,
  offsetMinutes: 0,
  number: 0,
};

const DASH = 45;
const COLON = 58;

/** Reads from `least` to `most` digits into `scanned.number`. */
export function scanNumber(text: string, start: number, end: number, least: number, most: number): number {
  if (start < 0) return -1;
  const stop = Math.min(end, start + most);
  let value = 0;
  let position = start;
  for (; position < stop; position++) {
    const code = text.charCodeAt(position);
    if (!isDigit(code)) break;
    value = value * 10 + code - 48;
  }
  scanned.number = value;
  return position - start < least ? -1 : position;
}

function isAt(text: string, position: number, end: number, code: number): boolean {
  return position >= 0 && position < end && text.charCodeAt(position) === code;
}

/** `2024-03-04`, `2024-3-4` or `20240304`. */
export function scanDate(text: string, start: number, end: number): number {
  let position = scanNumber(text, start, end, 4, 4);
  scanned.year = scanned.number;
  const dashed = isAt(text, position, end, DASH);
  position = dashed ? scanNumber(text, position + 1, end, 1, 2) : scanNumber(text, position, end, 2, 2);
  scanned.month = scanned.number;
  if (dashed && !isAt(text, position, end, DASH)) return -1;
  position = dashed ? scanNumber(text, position + 1, end, 1, 2) : scanNumber(text, position, end, 2, 2);
  scanned.day = scanned.number;
  return isDate(scanned.year, scanned.month, scanned.day) ? position : -1;
}

/** The digits after the point of a second, up to `end`. Past nine they must be zeros, or they would be lost. */
export function scanFraction(text: string, start: number, end: number): number {
  let position = scanNumber(text, start, end, 1, 9);
  if (position < 0) return -1;
  let nanosecond = scanned.number;
  for (let digits = position - start; digits < 9; digits++) nanosecond *= 10;
  scanned.nanosecond = nanosecond;
  while (isAt(text, position, end, 48)) position++;
  return position;
}

/** `09:30`, `9:30:15` or `09:30:15.25`; where `basic` allows it, also `093015`. */
export function scanTime(text: string, start: number, end: number, basic: boolean): number {
  let position = scanNumber(text, start, end, 1, 2);
  scanned.hour = scanned.number;
  const colons = isAt(text, position, end, COLON);
  if (!colons && !basic) return -1;
  position = scanNumber(text, colons ? position + 1 : position, end, 2, 2);
  scanned.minute = scanned.number;
  scanned.second = scanned.nanosecond = 0;
  if (position < 0) return -1;
  if (colons ? isAt(text, position, end, COLON) : digitsEnd(text, position, end) > position) {
    position = scanNumber(text, colons ? position + 1 : position, end, 2, 2);
    scanned.second = scanned.number;
    if (isAt(text, position, end, 46) || isAt(text, position, end, 44))
      position = scanFraction(text, position + 1, end);
  }
  return scanned.hour < 24 && scanned.minute < 60 && scanned.second < 60 ? position : -1;
}

/** A date and a time with `T` or a space between them. */
export function scanDateTime(text: string, start: number, end: number): number {
  const position = scanDate(text, start, end);
  if (position < 0 || position >= end) return -1;
  const code = text.charCodeAt(position);
  if (code !== 32 && (code | 32) !== 116) return -1;
  return scanTime(text, position + 1, end, text.charCodeAt(start + 4) !== DASH);
}

/** `Z`, `+01`, `+0100` or `+01:00`. */
export function scanOffset(text: string, start: number, end: number): number {
  if (start >= end) return -1;
  const sign = text.charCodeAt(start);
  scanned.offsetMinutes = 0;
  if ((sign | 32) === 122) return start + 1;
  if (sign !== 43 && sign !== DASH) return -1;
  let position = scanNumber(text, start + 1, end, 2, 2);
  if (position < 0) return -1;
  let minutes = scanned.number * 60;
  const minutesStart = isAt(text, position, end, COLON) ? position + 1 : position;
  if (scanNumber(text, minutesStart, end, 2, 2) >= 0) {
    if (scanned.number > 59) return -1;
    minutes += scanned.number;
    position = minutesStart + 2;
  }
  scanned.offsetMinutes = sign === DASH ? 0 - minutes : minutes;
  return minutes <= 18 * 60 ? position : -1;
}
