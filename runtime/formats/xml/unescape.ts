/** Turns XML that the scanner has checked into text. */
import { FORMAT_FLAG } from "../slots.js";
import type { Syntax } from "../table.js";
import { type Entities, NO_ENTITIES } from "./entities.js";
import { withLineFeeds } from "./grammar.js";

/** The slot is an attribute's value. */
export const IN_ATTRIBUTE = FORMAT_FLAG;
/** The DOCTYPE gives the attribute a type other than CDATA, so its spaces are collapsed. */
export const TOKENS = FORMAT_FLAG << 1;
/** From this bit up, a slot's flags count from 1 to the DOCTYPE's default that is its value. */
export const DEFAULT_SHIFT = Math.log2(FORMAT_FLAG) + 2;
export const MOST_DEFAULTS = 2 ** (31 - DEFAULT_SHIFT) - 1;

/** The position after the tag at `start`, whose attributes may hold `>`. */
function afterTag(raw: string, start: number): number {
  let at = start;
  for (; raw[at] !== ">"; at++) if (raw[at] === '"' || raw[at] === "'") at = raw.indexOf(raw[at], at + 1);
  return at + 1;
}

/** The text directly inside an element, without that of its children. */
function ownText(raw: string, entities: Entities): string {
  let text = "";
  let depth = 0;
  let from = 0;
  for (let at = raw.indexOf("<"); at >= 0; at = raw.indexOf("<", from)) {
    if (depth === 0) text += entities.expand(raw.slice(from, at), false);
    if (raw.startsWith("<![", at)) {
      from = raw.indexOf("]]>", at + 9) + 3;
      if (depth === 0) text += raw.slice(at + 9, from - 3);
    } else if (raw[at + 1] === "!") from = raw.indexOf("-->", at + 4) + 3;
    else if (raw[at + 1] === "?") from = raw.indexOf("?>", at + 2) + 2;
    else {
      from = afterTag(raw, at);
      if (raw[at + 1] === "/") depth--;
      else if (raw[from - 2] !== "/") depth++;
    }
  }
  return text + entities.expand(raw.slice(from), false);
}

/** An attribute's value, normalised as its type asks. */
export function attributeText(raw: string, entities: Entities, isTokens: boolean): string {
  const text = entities.expand(withLineFeeds(raw), true);
  return isTokens ? text.split(" ").filter(Boolean).join(" ") : text;
}

/** The syntax of a document with these entities and attribute defaults. */
export function xmlSyntax(entities: Entities, defaults: readonly string[]): Syntax {
  return {
    marks: "point",
    unescape(raw, flags) {
      if (flags >> DEFAULT_SHIFT) return defaults[(flags >> DEFAULT_SHIFT) - 1];
      if (flags & IN_ATTRIBUTE) return attributeText(raw, entities, (flags & TOKENS) !== 0);
      return ownText(withLineFeeds(raw), entities);
    },
  };
}

/** The syntax of a document with no DOCTYPE. */
export const plainXmlSyntax = xmlSyntax(NO_ENTITIES, []);
