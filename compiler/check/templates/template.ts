import type { Code } from "../../diagnostics/codes.js";
import type { Escape } from "../../ir/expressions.js";
import type { Field } from "../../ir/types.js";

/** A mistake in a template: in a piece of its text, at a hole, or in the whole. */
export interface TemplateProblem {
  readonly code: Code;
  readonly message: string;
  readonly hint?: string;
  readonly at: { piece: number; offset: number; length: number } | { hole: number } | undefined;
}

/** Stands for a hole in a template's joined text. */
export const HOLE = "\ue000";

/** A template being analysed. `holes` gives the number of the hole at an offset of `text`. */
export interface Template {
  readonly text: string;
  readonly holes: Map<number, number>;
  readonly escapes: Escape[];
  readonly slots: (Field | undefined)[];
  readonly problems: TemplateProblem[];
}

/** An element or attribute of XML, or a value of JSON. */
export interface Part {
  /** Its local name or key; an attribute's starts with `@`, and an array's item has none. */
  name: string;
  readonly start: number;
  readonly children: Part[];
  namespace?: string;
  isArray?: boolean;
  /** The hole that is its whole value. */
  filledBy?: number;
  /** What it holds is not all written out, as a hole may bring markup or a key. */
  open?: boolean;
}

/** Reports a problem at an offset of the joined text. */
export function reportAt(
  template: Template,
  code: Code,
  message: string,
  start: number,
  length = 1,
  hint?: string,
): void {
  const before = template.text.slice(0, start).split(HOLE);
  const hole = template.holes.get(start);
  const at =
    hole === undefined ? { piece: before.length - 1, offset: before[before.length - 1].length, length } : { hole };
  template.problems.push({ code, message: message.replaceAll(HOLE, "…"), hint, at });
}

/** The numbers of the holes in a range. */
export function holesIn({ text, holes }: Template, start: number, end: number): number[] {
  const found: number[] = [];
  for (let at = start; at < end; at++) if (text[at] === HOLE) found.push(holes.get(at) ?? 0);
  return found;
}

/** Reports each hole in a range as unsafe. */
export function refuse(template: Template, start: number, end: number, place: string, hint?: string): void {
  for (const hole of holesIn(template, start, end)) {
    template.problems.push({
      code: "unsafe-placeholder",
      message: `escaping cannot protect a placeholder in ${place}`,
      hint,
      at: { hole },
    });
  }
}

/** The match of a sticky pattern at an offset, or the empty text. */
export function textAt(template: Template, pattern: RegExp, at: number): string {
  pattern.lastIndex = at;
  return pattern.exec(template.text)?.[0] ?? "";
}
