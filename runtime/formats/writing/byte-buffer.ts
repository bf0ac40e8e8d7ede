/** Puts values into bytes without making strings of them. */
import { byteClasses, SCALAR, SPECIAL, WIDE } from "../slots.js";

/** Text that is encoded once and then copied eight bytes at a time. */
export interface Constant {
  readonly length: number;
  readonly words: readonly number[];
}

/** Encodes a constant. No eight bytes of UTF-8 spell a NaN, so doubles carry them unchanged. */
export function constant(text: string): Constant {
  const length = Buffer.byteLength(text);
  const padded = Buffer.alloc(Math.max(2, Math.ceil(length / 8)) * 8);
  padded.write(text);
  const words = [0.5];
  // Starting with a fraction makes every constant the same kind of array, an empty one too.
  words.length = 0;
  for (let at = 0; at < padded.length; at += 8) words.push(padded.readDoubleLE(at));
  return { length, words };
}

/** How characters are written in one place of one format. */
export interface Escapes {
  /** 1 for each ASCII character that is not written as it is, and for the first byte of those past the ceiling. */
  readonly special: Uint8Array;
  /** What stands for a special character. One with no replacement is refused. */
  readonly replacements: readonly (Constant | undefined)[];
  /** Characters from here to U+FFFF are refused. */
  readonly ceiling: number;
  /** Finds whatever is special or refused, and surrogates. */
  readonly pattern: RegExp;
  /** Bytes whose slot has none of these flags hold nothing special. */
  readonly suspect: number;
}

/** Compiles a rule that gives an ASCII character's replacement, the character itself, or `undefined` to refuse it. */
export function escapes(rule: (character: string) => string | undefined, ceiling = 0x10000): Escapes {
  const special = new Uint8Array(256);
  const escaped = (code: number): string => `\\u${code.toString(16).padStart(4, "0")}`;
  let members = `\\ud800-\\udfff${ceiling > 0xffff ? "" : `${escaped(ceiling)}-\\uffff`}`;
  const replacements = Array.from({ length: 128 }, (_, code) => {
    const character = String.fromCharCode(code);
    const replacement = rule(character);
    if (replacement === character) return undefined;
    special[code] = 1;
    members += escaped(code);
    return replacement === undefined ? undefined : constant(replacement);
  });
  const classes = byteClasses();
  const isUnusual = special.some((isSpecial, code) => isSpecial === 1 && classes[code] === 0);
  if (ceiling <= 0xffff) special.fill(1, 0xe0 | (ceiling >> 12), 0xf0);
  const suspect = SPECIAL | (ceiling > 0xffff ? 0 : WIDE) | (isUnusual ? SCALAR : 0);
  return { special, replacements, ceiling, pattern: new RegExp(`[${members}]`), suspect };
}

/** Whether some UTF-8 bytes, with their slot's flags, can be written as they are. */
export function isVerbatim(words: DataView, start: number, end: number, flags: number, rules: Escapes): boolean {
  if ((flags & rules.suspect) === 0) return true;
  const { special } = rules;
  for (let at = start; at < end; at++) if (special[words.getUint8(at)] !== 0) return false;
  return true;
}

const FIRST_CAPACITY = 512;
/** A buffer past this size is handed over whole, so that one huge record does not pin its memory. */
const KEPT_CAPACITY = 1024 * 1024;
/** Room past every reservation, for the last words of a constant. */
const SLACK = 16;
/** From this length, a search and a native copy beat a loop. */
const LONG_TEXT = 96;
const ZERO = 0x30;
const MINUS = 0x2d;
/** The two digits of each number below 100, as they lie in memory. */
const PAIRS = Uint16Array.from(
  { length: 100 },
  (_, value) => ZERO + Math.floor(value / 10) + ((ZERO + (value % 10)) << 8),
);

const viewOf = (bytes: Buffer): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

function digitCount(value: number): number {
  if (value < 10_000) return value < 100 ? (value < 10 ? 1 : 2) : value < 1000 ? 3 : 4;
  if (value < 1e8) return value < 1e6 ? (value < 1e5 ? 5 : 6) : value < 1e7 ? 7 : 8;
  let count = 9;
  for (let bound = 1e9; value >= bound; bound *= 10) count++;
  return count;
}

/** UTF-8 bytes that grow at the end. */
export class ByteBuffer {
  bytes: Buffer = Buffer.allocUnsafe(FIRST_CAPACITY);
  position = 0;
  private view = viewOf(this.bytes);
  private limit = FIRST_CAPACITY - SLACK;

  /** Makes room for `count` more bytes. It may replace `bytes`. */
  reserve(count: number): void {
    if (this.position + count > this.limit) this.grow(count);
  }

  byte(value: number): void {
    this.reserve(1);
    this.bytes[this.position++] = value;
  }

  put({ length, words }: Constant): void {
    this.reserve(length);
    const { view, position } = this;
    view.setFloat64(position, words[0], true);
    view.setFloat64(position + 8, words[1], true);
    for (let index = 2; index < words.length; index++) view.setFloat64(position + index * 8, words[index], true);
    this.position = position + length;
  }

  /** Copies bytes, of which up to seven past the end are read. */
  copy(words: DataView, start: number, end: number): void {
    this.reserve(end - start);
    const { view, position } = this;
    for (let from = start, to = position; from < end; from += 8, to += 8) {
      view.setInt32(to, words.getInt32(from, true), true);
      view.setInt32(to + 4, words.getInt32(from + 4, true), true);
    }
    this.position = position + end - start;
  }

  /** Writes text that is known to be ASCII and to need no escapes. */
  ascii(text: string): void {
    const { length } = text;
    this.reserve(length);
    const { bytes, position } = this;
    if (length >= LONG_TEXT) bytes.write(text, position, "latin1");
    else for (let index = 0; index < length; index++) bytes[position + index] = text.charCodeAt(index);
    this.position = position + length;
  }

  /** Writes text and gives -1, or gives the index of a character that is refused, having written some of the text. */
  text(text: string, rules: Escapes): number {
    const { length } = text;
    if (length >= LONG_TEXT) return this.longText(text, rules);
    this.reserve(length);
    const { bytes, view, position } = this;
    const { special } = rules;
    let index = 0;
    for (; index + 4 <= length; index += 4) {
      const first = text.charCodeAt(index);
      const second = text.charCodeAt(index + 1);
      const third = text.charCodeAt(index + 2);
      const fourth = text.charCodeAt(index + 3);
      if ((first | second | third | fourth) > 0x7f) break;
      if ((special[first] | special[second] | special[third] | special[fourth]) !== 0) break;
      view.setInt32(position + index, first | (second << 8) | (third << 16) | (fourth << 24), true);
    }
    for (; index < length; index++) {
      const code = text.charCodeAt(index);
      if (code > 0x7f || special[code] !== 0) {
        this.position = position + index;
        return this.anyText(text, index, rules);
      }
      bytes[position + index] = code;
    }
    this.position = position + length;
    return -1;
  }

  /** Writes a safe integer. */
  integer(value: number): void {
    this.reserve(17);
    if (value < 0) this.bytes[this.position++] = MINUS;
    const size = Math.abs(value);
    this.digits(size, digitCount(size));
  }

  /** Writes a safe integer of units, with `mark` before the last `scale` digits. */
  decimal(units: number, scale: number, mark: number): void {
    if (scale === 0) return this.integer(units);
    this.reserve(scale + 19);
    const { bytes } = this;
    if (units < 0) bytes[this.position++] = MINUS;
    const size = Math.abs(units);
    this.digits(size, Math.max(digitCount(size), scale + 1));
    const end = this.position++;
    for (let at = end; at > end - scale; at--) bytes[at] = bytes[at - 1];
    bytes[end - scale] = mark;
  }

  /** Writes `yyyy-MM-dd`, for a year of at most four digits. */
  date(year: number, month: number, day: number): void {
    this.reserve(10);
    const { bytes, position } = this;
    const century = (year / 100) | 0;
    this.pair(position, century);
    this.pair(position + 2, year - century * 100);
    bytes[position + 4] = MINUS;
    this.pair(position + 5, month);
    bytes[position + 7] = MINUS;
    this.pair(position + 8, day);
    this.position = position + 10;
  }

  /** Writes `HH:mm:ss`. */
  clock(hour: number, minute: number, second: number): void {
    this.reserve(8);
    const { bytes, position } = this;
    this.pair(position, hour);
    this.pair(position + 3, minute);
    this.pair(position + 6, second);
    bytes[position + 2] = bytes[position + 5] = 0x3a;
    this.position = position + 8;
  }

  /** Moves the bytes from `start` to the end back to `target`, in front of those that were there. */
  moveBack(start: number, target: number): void {
    const count = this.position - start;
    this.reserve(count);
    this.bytes.copyWithin(target + count, target, this.position);
    this.bytes.copyWithin(target, this.position, this.position + count);
  }

  /** Gives away the first `count` bytes and drops the rest. */
  take(count: number): Buffer {
    const { bytes } = this;
    this.position = 0;
    if (bytes.length > KEPT_CAPACITY) {
      this.use(Buffer.allocUnsafe(FIRST_CAPACITY));
      return bytes.subarray(0, count);
    }
    const copy = Buffer.allocUnsafe(count);
    bytes.copy(copy, 0, 0, count);
    return copy;
  }

  /** The same, as text. */
  takeText(count: number): string {
    const { bytes } = this;
    this.position = 0;
    if (bytes.length > KEPT_CAPACITY) this.use(Buffer.allocUnsafe(FIRST_CAPACITY));
    return bytes.toString(undefined, 0, count);
  }

  private pair(at: number, value: number): void {
    this.view.setUint16(at, PAIRS[value], true);
  }

  /** Writes exactly `count` digits into room that is reserved. */
  private digits(value: number, count: number): void {
    if (value > 0x7fffffff) {
      const low = value % 1e9;
      this.digits((value - low) / 1e9, count - 9);
      return this.digits(low, 9);
    }
    const { position } = this;
    let rest = value | 0;
    let at = position + count - 2;
    for (; at >= position; at -= 2) {
      const next = (rest / 100) | 0;
      this.pair(at, rest - next * 100);
      rest = next;
    }
    if (at + 1 === position) this.bytes[position] = ZERO + rest;
    this.position = position + count;
  }

  private longText(text: string, rules: Escapes): number {
    if (rules.pattern.test(text)) return this.anyText(text, 0, rules);
    this.reserve(text.length > KEPT_CAPACITY ? Buffer.byteLength(text) : text.length * 3);
    this.position += this.bytes.write(text, this.position);
    return -1;
  }

  private anyText(text: string, from: number, { special, replacements, ceiling }: Escapes): number {
    let { bytes, position, limit } = this;
    for (let index = from; index < text.length; index++) {
      if (position > limit) {
        this.position = position;
        this.grow(text.length - index);
        ({ bytes, limit } = this);
      }
      const code = text.charCodeAt(index);
      if (code < 0x80) {
        if (special[code] === 0) {
          bytes[position++] = code;
          continue;
        }
        const replacement = replacements[code];
        if (replacement === undefined) return index;
        this.position = position;
        this.put(replacement);
        ({ bytes, position, limit } = this);
      } else if (code < 0x800) {
        bytes[position++] = 0xc0 | (code >> 6);
        bytes[position++] = 0x80 | (code & 0x3f);
      } else if (code < 0xd800 || code > 0xdfff) {
        if (code >= ceiling) return index;
        bytes[position++] = 0xe0 | (code >> 12);
        bytes[position++] = 0x80 | ((code >> 6) & 0x3f);
        bytes[position++] = 0x80 | (code & 0x3f);
      } else {
        const point = text.codePointAt(index)!;
        if (point <= 0xffff) return index;
        index++;
        bytes[position++] = 0xf0 | (point >> 18);
        bytes[position++] = 0x80 | ((point >> 12) & 0x3f);
        bytes[position++] = 0x80 | ((point >> 6) & 0x3f);
        bytes[position++] = 0x80 | (point & 0x3f);
      }
    }
    this.position = position;
    return -1;
  }

  private grow(count: number): void {
    const larger = Buffer.allocUnsafe(Math.max(this.bytes.length * 2, this.position + count + SLACK));
    this.bytes.copy(larger, 0, 0, this.position);
    this.use(larger);
  }

  private use(bytes: Buffer): void {
    this.bytes = bytes;
    this.view = viewOf(bytes);
    this.limit = bytes.length - SLACK;
  }
}
