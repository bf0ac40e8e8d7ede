/** Arithmetic of the Gregorian calendar, carried back to the year 0. An epoch day counts from 1970-01-01. */
export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
/** Nanoseconds in a millisecond. */
export const MILLION = 1_000_000;

/** The epoch days of 0000-01-01 and 9999-12-31: ISO 8601 has four digits for a year. */
export const FIRST_DAY = -719_528;
export const LAST_DAY = 2_932_896;

const DAYS_BEFORE_MONTH = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365];

function isLeap(year: number): boolean {
  return (year & 3) === 0 && (year % 100 !== 0 || year % 400 === 0);
}

/** How many days of a year come before a month; month 13 gives the year's length. */
export function daysBeforeMonth(year: number, month: number): number {
  return DAYS_BEFORE_MONTH[month - 1] + (month > 2 && isLeap(year) ? 1 : 0);
}

/** The length of a month. */
export function daysInMonth(year: number, month: number): number {
  return daysBeforeMonth(year, month + 1) - daysBeforeMonth(year, month);
}

/** Whether the calendar has this day. */
export function isDate(year: number, month: number, day: number): boolean {
  return month >= 1 && month <= 12 && day >= 1 && (day <= 28 || day <= daysInMonth(year, month));
}

/** The epoch day of a date. */
export function epochDayOf(year: number, month: number, day: number): number {
  const leapDays = ((year + 3) >> 2) - (((year + 99) / 100) | 0) + (((year + 399) / 400) | 0);
  return FIRST_DAY + year * 365 + leapDays + daysBeforeMonth(year, month) + day - 1;
}

/** The year that holds an epoch day. */
export function yearOf(epochDay: number): number {
  const estimate = Math.floor((epochDay - FIRST_DAY) / 365.2425) | 0;
  if (epochDay < epochDayOf(estimate, 1, 1)) return estimate - 1;
  return epochDay < epochDayOf(estimate + 1, 1, 1) ? estimate : estimate + 1;
}

/** The month that holds a day of the year, counted from 1. */
export function monthOf(year: number, dayOfYear: number): number {
  const estimate = (dayOfYear >> 5) + 1;
  return dayOfYear > daysBeforeMonth(year, estimate + 1) ? estimate + 1 : estimate;
}

/** From 1 for Monday to 7 for Sunday. */
export function weekdayOf(epochDay: number): number {
  return (((epochDay % 7) + 10) % 7) + 1;
}
