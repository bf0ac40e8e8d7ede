/** How JSON and XML spell the objects or elements from a document's root down to its records, where each may have fields. */
import type { Format, Tree } from "../format.js";
import { json, jsonl, xml } from "../formats.js";
import type { JsonOptions, Layout, XmlOptions } from "../layout.js";
import { nameOfStep, pathSteps } from "../paths.js";
import { lineStart } from "../writing/plans.js";

/** One object or element on the path. The last level is the record's own. */
export interface Level {
  /** Writes its own fields as if they were a whole record. */
  readonly format: Format;
  /** Makes that text the start of the level, after which the next one follows. */
  readonly opening: (written: string) => string;
  readonly closing: string;
  /** What stands before, between and after its occurrences in one outer level. */
  readonly before: string;
  readonly between: string;
  readonly after: string;
  /** What stands for no occurrences, if not one without fields. */
  readonly none?: string;
}

const BARE = { opening: (written: string) => written, closing: "", before: "", between: "", after: "" };

/** The steps from the root's level to the record's. */
export function stepsDown({ kind, options }: Tree, layout: Layout): string[] {
  if (kind === "jsonl") return [];
  return kind === "json" ? pathSteps(options.path ?? "") : pathSteps(options.path ?? layout.name).slice(1);
}

function xmlLevels(options: XmlOptions, layout: Layout): Level[] {
  const names = pathSteps(options.path ?? layout.name);
  const wrappers = names.slice(0, -1).map((name, depth): Level => {
    const path = names.slice(0, depth + 1).join("/");
    return {
      ...BARE,
      format: xml({ ...options, path, namespace: options.wrapperNamespace }),
      opening: (written) =>
        written.endsWith("/>\n")
          ? `${written.slice(0, -"/>\n".length)}>\n`
          : `${written.slice(0, written.lastIndexOf("</")).trimEnd()}\n`,
      closing: `${" ".repeat((options.indent ?? 0) * depth)}</${name}>\n`,
    };
  });
  return [...wrappers, { ...BARE, format: xml(options), none: "" }];
}

/** In a list of records, an object that has fields stands in an array, so that they can differ. The root never does. */
function jsonLevels(options: JsonOptions, many: boolean, hasFields: (level: number) => boolean): Level[] {
  const { indent = 0 } = options;
  const keys = pathSteps(options.path ?? "");
  const line = (depth: number): string => lineStart(indent, depth);
  let depth = -1;
  return [...keys, undefined].map((key, level): Level => {
    const repeats = many && (key === undefined || (level > 0 && hasFields(level)));
    depth += repeats ? 2 : 1;
    const ending = level === 0 ? "\n" : "";
    const own = {
      ...BARE,
      // Only the length of this path counts: it sets the indentation.
      format: json({ ...options, path: "a/".repeat(depth) }),
      after: ending,
      ...(repeats && {
        before: `[${line(depth)}`,
        between: `,${line(depth)}`,
        after: `${line(depth - 1)}]${ending}`,
        none: `[]${ending}`,
      }),
    };
    if (key === undefined) return own;
    const member = `${line(depth + 1)}${JSON.stringify(nameOfStep(key))}:${indent > 0 ? " " : ""}`;
    const opening = (written: string): string =>
      `${written === "{}" ? "{" : `${written.slice(0, -1).trimEnd()},`}${member}`;
    return { ...own, opening, closing: `${line(depth)}}` };
  });
}

/** The levels of a document, one more than its `stepsDown`. */
export function levelsOf(tree: Tree, layout: Layout, many: boolean, hasFields: (level: number) => boolean): Level[] {
  if (tree.kind === "jsonl") return [{ ...BARE, format: jsonl(tree.options), none: "" }];
  return tree.kind === "json" ? jsonLevels(tree.options, many, hasFields) : xmlLevels(tree.options, layout);
}
