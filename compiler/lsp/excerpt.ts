/** Cuts a long file down to what one place in it needs, since checking all of it after each key would take too long. */
import type { CheckedFile } from "../check/index.js";
import type { SourceFile, Span } from "../syntax/source.js";
import { measureString } from "../syntax/string-shape.js";
import { declarationWords, reservedWords } from "../syntax/tokens.js";
import type { Project } from "./project.js";

/** Whether a text takes more than about 20 ms to check. */
export const isLong = (text: string): boolean => text.length > 60_000;

/** A declaration with the comments above it. Imports and tests have no name. */
interface Section extends Span {
  readonly word: string;
  readonly name?: string;
}

const wordPattern = String.raw`[\p{ID_Start}_]\p{ID_Continue}*`;
const named = `(${declarationWords.join("|")})(?: +(?:fn|connector)(?= ))? +(${wordPattern})`;

/** Finds the declarations without parsing: they start a line, outside comments and strings. */
function sectionsOf(text: string): Section[] {
  const marks = new RegExp(String.raw`//[^\n]*|"|\n[ \t]*(?:(import)(?= *\{)|(test)(?= +")|${named})`, "gu");
  const sections: Section[] = [];
  let current: Omit<Section, "end"> = { start: 0, word: "" };
  let comments: Span | undefined;
  const follows = (span: Span | undefined, at: number): span is Span =>
    span !== undefined && text.slice(span.end, at).trim() === "";
  for (let mark = marks.exec(text); mark !== null; mark = marks.exec(text)) {
    const { 0: found, 1: isImport, 2: isTest, 3: word, 4: name, index } = mark;
    if (found === '"') marks.lastIndex = measureString(text, index).end;
    else if (found.startsWith("//"))
      comments = { start: follows(comments, index) ? comments.start : index, end: marks.lastIndex };
    else if (!reservedWords.has(name)) {
      const start = follows(comments, index) ? comments.start : index;
      sections.push({ ...current, end: start });
      current = { start, word: isImport ?? isTest ?? word, name };
      comments = undefined;
    }
  }
  return [...sections, { ...current, end: text.length }];
}

/** The text with blanks for all but its start, its imports, the declarations at a span and what those name. */
function excerptOf(text: string, sections: readonly Section[], { start, end }: Span): string {
  const byName = new Map<string | undefined, Section[]>();
  for (const section of sections) if (!byName.get(section.name)?.push(section)) byName.set(section.name, [section]);
  const kept = new Set(sections.filter((each) => each.start === 0 || (each.start <= end && start <= each.end)));
  const words = new RegExp(wordPattern, "gu");
  for (const section of kept)
    for (const word of text.slice(section.start, section.end).match(words) ?? [])
      for (const needed of byName.get(word) ?? []) kept.add(needed);
  return sections
    .map((section) => {
      const own = text.slice(section.start, section.end);
      return kept.has(section) || section.word === "import"
        ? own
        : own.replace(/[^\r\n]+/g, (line) => " ".repeat(line.length));
    })
    .join("");
}

/**
 * Checks a text in place of a file, as far as a span of it needs. Every offset and line stays as it is. Of a long file,
 * the other declarations are only among `names`, as they were when all of it was last checked.
 */
export function checkAround(project: Project, { path, text }: SourceFile, span: Span): CheckedFile | undefined {
  const whole = project.latest.get(path);
  if (whole === undefined || !isLong(text)) return project.suppose([path], new Map([[path, text]])).get(path);
  const sections = sectionsOf(text);
  const checked = project.suppose([path], new Map([[path, excerptOf(text, sections, span)]])).get(path);
  const others = sections.flatMap(({ name = "" }) => whole.exports.get(name) ?? []);
  return (
    checked && { ...checked, names: new Map([...others.map((each) => [each.name, each] as const), ...checked.names]) }
  );
}
