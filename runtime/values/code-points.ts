/** Whether a surrogate pair starts at a position. */
export function isPairAt(text: string, position: number): boolean {
  return (text.charCodeAt(position) & 0xfc00) === 0xd800 && (text.charCodeAt(position + 1) & 0xfc00) === 0xdc00;
}

const SURROGATE = /[\ud800-\udbff]/;

/** The number of code points in a text. */
export function textLength(text: string): number {
  if (!SURROGATE.test(text)) return text.length;
  let count = 0;
  for (let position = 0; position < text.length; position += isPairAt(text, position) ? 2 : 1) count++;
  return count;
}

/** The UTF-16 position that lies `count` code points after `start`, or the text's end. */
export function forward(text: string, start: number, count: number): number {
  if (count >= text.length - start) return text.length;
  let position = start;
  for (let left = count; left > 0 && position < text.length; left--) position += isPairAt(text, position) ? 2 : 1;
  return position;
}

/** The UTF-16 position that lies `count` code points before the end, or the text's start. */
export function backward(text: string, count: number): number {
  let position = text.length;
  for (let left = count; left > 0 && position > 0; left--)
    position -= position > 1 && isPairAt(text, position - 2) ? 2 : 1;
  return position;
}

/** A character's name in a message: `U+0007`. */
export function codePointName(character: string): string {
  return `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}`;
}
