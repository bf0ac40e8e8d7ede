import { digitsEnd } from "../../values/digit-words.js";
import { plainEnd } from "../plain-text.js";
import { BOOLEAN, byteClasses, ESCAPED, NULL, NUMBER, SPECIAL, TEXT } from "../slots.js";
import type { Syntax } from "../table.js";
import { Scanner, type Window } from "../tree/scanner.js";

export const QUOTE = 34;
export const COMMA = 44;
export const COLON = 58;
export const OPEN_ARRAY = 91;
export const CLOSE_ARRAY = 93;
export const OPEN_OBJECT = 123;
export const CLOSE_OBJECT = 125;
export const LETTER_N = 110;
const BACKSLASH = 92;
const MINUS = 45;
const POINT = 46;
const ZERO = 48;

const IN_STRING = byteClasses([QUOTE, BACKSLASH, ...Array(32).keys()]);
const SHORT_ESCAPES = new Set(Buffer.from('"\\/bfnrt'));

const isDigit = (byte: number): boolean => (byte - ZERO) >>> 0 <= 9;
const isHexDigit = (byte: number): boolean => isDigit(byte) || ((byte | 32) - 97) >>> 0 <= 5;

/** Past the digits, and perhaps a point and more digits, that start a number; `start` if JSON has no such number. */
export const plainNumberEnd = (words: DataView, start: number): number => {
  const whole = digitsEnd(words, start);
  if (whole === start || (whole > start + 1 && words.getUint8(start) === ZERO)) return start;
  if (words.getUint8(whole) !== POINT) return whole;
  const end = digitsEnd(words, (whole + 1) | 0);
  return end > whole + 1 ? end : start;
};

/** The scanner has checked the escapes. */
export const jsonSyntax: Syntax = { marks: "point", unescape: (raw) => JSON.parse(`"${raw}"`) as string };

/** Checks JSON's grammar. */
export class JsonTokens extends Scanner {
  /** A line feed, or in JSON Lines, where it ends the value, just a space. */
  declare private readonly lineFeed: number;

  constructor(window: Window, oneLine: boolean) {
    super(window, "JSON");
    this.lineFeed = oneLine ? 32 : 10;
  }

  space(start: number): number {
    const { bytes } = this.table;
    let at = start;
    let byte = bytes[at];
    while (byte <= 32 && (byte === 32 || byte === this.lineFeed || byte === 13 || byte === 9)) byte = bytes[++at];
    return at;
  }

  /** Scans a string's characters up to a quote, a backslash or anything that cannot be in it. */
  run(start: number): number {
    return this.runOf(IN_STRING, start);
  }

  /** Scans what stopped a `run` that is not at the closing quote. */
  escape(at: number): number {
    const { bytes } = this.table;
    if (bytes[at] !== BACKSLASH) throw this.unexpected(at, "a closing quote");
    if (SHORT_ESCAPES.has(bytes[at + 1])) return at + 2;
    if (bytes[at + 1] !== 117) throw this.unexpected(at + 1, "an escape such as \\n or \\\\");
    for (let digit = at + 2; digit < at + 6; digit++) {
      if (!isHexDigit(bytes[digit])) throw this.unexpected(digit, "four hexadecimal digits after \\u");
    }
    return at + 6;
  }

  /** From after the opening quote to the closing one. */
  string(start: number): number {
    const { words } = this.table;
    const end = plainEnd(words, start);
    this.flags = 0;
    return words.getUint8(end) === QUOTE ? end : this.restOfString(end);
  }

  /** A number, `true`, `false` or `null`. */
  scalar(start: number): number {
    const byte = this.table.bytes[start];
    if (byte <= 57) return this.number(start);
    this.flags = byte === LETTER_N ? NULL : TEXT | BOOLEAN;
    if (byte === 116) return this.literal(start, "true");
    if (byte === 102) return this.literal(start, "false");
    if (byte === LETTER_N) return this.literal(start, "null");
    throw this.unexpected(start, "a value");
  }

  /** From after a key to its value. */
  colon(start: number): number {
    const two = this.table.words.getUint16(start, true);
    return (two & 255) === COLON && two >> 8 > 32 ? (start + 1) | 0 : this.spacedColon(start);
  }

  /** From after a value to the next one. If `close` comes instead, gives the position after it, negated. */
  comma(start: number, close: number): number {
    const two = this.table.words.getUint16(start, true);
    if ((two & 255) === COMMA && two >> 8 > 32) return (start + 1) | 0;
    return (two & 255) === close ? ~start : this.spacedComma(start, close);
  }

  /** From an opening bracket to the first value, or as `comma` does if there is none. */
  open(start: number, close: number, depth: number): number {
    this.checkDepth(start, depth);
    const { words } = this.table;
    const at = words.getUint8(start + 1) > 32 ? start + 1 : this.space(start + 1);
    return words.getUint8(at) === close ? ~at : at;
  }

  /** A key that is not needed, up to its closing quote. */
  key(start: number): number {
    if (this.table.bytes[start] !== QUOTE) throw this.unexpected(start, "a key in double quotes");
    return this.string(start + 1);
  }

  /** Any value, which lies inside `depth` others. */
  skip(start: number, depth: number): number {
    const byte = this.table.bytes[start];
    if (byte === QUOTE) return this.string(start + 1) + 1;
    if (byte !== OPEN_OBJECT && byte !== OPEN_ARRAY) return this.scalar(start);
    const close = byte === OPEN_OBJECT ? CLOSE_OBJECT : CLOSE_ARRAY;
    let at = this.open(start, close, depth + 1);
    while (at >= 0) {
      if (byte === OPEN_OBJECT) at = this.colon(this.key(at) + 1);
      at = this.comma(this.skip(at, depth + 1), close);
    }
    return -at;
  }

  private restOfString(start: number): number {
    const { bytes } = this.table;
    let at = this.run(start);
    for (; bytes[at] !== QUOTE; at = this.run(this.escape(at))) this.flags |= ESCAPED | SPECIAL;
    return at;
  }

  private spacedColon(start: number): number {
    const at = this.space(start);
    if (this.table.bytes[at] !== COLON) throw this.unexpected(at, '":"');
    return this.space(at + 1);
  }

  private spacedComma(start: number, close: number): number {
    const at = this.space(start);
    const byte = this.table.bytes[at];
    if (byte === COMMA) return this.space(at + 1);
    if (byte !== close) throw this.unexpected(at, `"," or "${String.fromCharCode(close)}"`);
    return ~at;
  }

  private number(start: number): number {
    const { words, length } = this.table;
    const first = words.getUint8(start) === MINUS ? (start + 1) | 0 : start;
    let at = words.getUint8(first) === ZERO ? (first + 1) | 0 : digitsEnd(words, first);
    if (at === first) throw this.unexpected(at, at === start ? "a value" : "a digit");
    if (words.getUint8(at) === POINT) at = this.digits((at + 1) | 0);
    if ((words.getUint8(at) | 32) === 101) at = this.exponent(at + 1);
    if (at === length && !this.window.ended) throw this.ranOut();
    this.flags = TEXT | NUMBER;
    return at;
  }

  private exponent(start: number): number {
    const sign = this.table.bytes[start];
    return this.digits(sign === MINUS || sign === 43 ? start + 1 : start);
  }

  private digits(start: number): number {
    const at = digitsEnd(this.table.words, start);
    if (at === start) throw this.unexpected(at, "a digit");
    return at;
  }
}
