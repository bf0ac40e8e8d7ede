const PAIRS = Array.from({ length: 100 }, (_, value) => String(value).padStart(2, "0"));

/** A number below 100 as two digits. */
export function twoDigits(value: number): string {
  return PAIRS[value];
}

/** A whole number that is not negative, with zeros in front up to a width. */
export function padded(value: number, width: number): string {
  if (width === 2 && value < 100) return PAIRS[value];
  const digits = `${value}`;
  return digits.length >= width ? digits : digits.padStart(width, "0");
}

/** The point and digits of a fraction of a second, in threes; nothing for none. */
export function fractionText(nanosecond: number): string {
  if (nanosecond === 0) return "";
  if (nanosecond % 1_000_000 === 0) return `.${padded(nanosecond / 1_000_000, 3)}`;
  return nanosecond % 1000 === 0 ? `.${padded(nanosecond / 1000, 6)}` : `.${padded(nanosecond, 9)}`;
}

/** Whether a UTF-16 code is an ASCII digit. */
export function isDigit(code: number): boolean {
  return code >= 48 && code <= 57;
}

/** Where the digits that begin at `start` end. */
export function digitsEnd(text: string, start: number, end: number): number {
  let position = start;
  while (position < end && isDigit(text.charCodeAt(position))) position++;
  return position;
}
