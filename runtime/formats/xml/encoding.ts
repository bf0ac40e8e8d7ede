import { utf16Of } from "../transcoder.js";
import { DECLARATION } from "./grammar.js";

/** No declaration is longer than this, short of one padded with spaces. */
export const LONGEST_DECLARATION = 1024;

const OPENING = Buffer.from("<?xml");

/** The encoding that an XML document's first bytes name; see `Encoding.sniff`. */
export function sniffXml(head: Uint8Array, ended: boolean): string | undefined | false {
  const wide = utf16Of(head);
  if (wide !== undefined) return wide;
  for (let at = 0; at < OPENING.length; at++) {
    if (head[at] !== OPENING[at]) return at === head.length && !ended ? false : undefined;
  }
  const end = head.indexOf(62);
  if (end < 0 || end >= LONGEST_DECLARATION) return ended || head.length >= LONGEST_DECLARATION ? undefined : false;
  const match = DECLARATION.exec(Buffer.from(head.buffer, head.byteOffset, end + 1).toString("latin1"));
  const name = match?.[1] ?? match?.[2];
  // Text saved from a .NET string says UTF-16 whatever it is saved as. Its first bytes have just shown that it is not.
  return name !== undefined && /^utf-?16/i.test(name) ? undefined : name;
}
