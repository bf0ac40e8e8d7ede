import { cached } from "./cached.js";
import { isPairAt } from "./code-points.js";

/** A pattern in which `*` stands for any text and `?` for one character. */
export class Wildcard {
  constructor(readonly pattern: string) {}

  /** Whether the whole text matches. Only the last `*` is ever tried again, so no pattern takes exponential time. */
  matches(text: string): boolean {
    const { pattern } = this;
    let sign = 0;
    let position = 0;
    let afterStar = -1;
    let starEnd = 0;
    while (position < text.length) {
      if (pattern[sign] === "*") {
        afterStar = ++sign;
        starEnd = position;
      } else if (pattern[sign] === "?" || pattern[sign] === text[position]) {
        position += pattern[sign++] === "?" && isPairAt(text, position) ? 2 : 1;
      } else if (afterStar >= 0) {
        sign = afterStar;
        position = starEnd += isPairAt(text, starEnd) ? 2 : 1;
      } else return false;
    }
    while (pattern[sign] === "*") sign++;
    return sign === pattern.length;
  }
}

/** The compiled form of a wildcard pattern. */
export const wildcard: (pattern: string) => Wildcard = cached((pattern) => new Wildcard(pattern));
