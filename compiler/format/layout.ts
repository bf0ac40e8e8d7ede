/** Lays out lists of items, with the comments and blank lines between them. */
import { builders, utils } from "prettier/doc";
import type { Span } from "../syntax/source.js";

const { breakParent, group, hardline, ifBreak, indent, line, lineSuffix, softline } = builders;

export type Doc = builders.Doc;

/** A file being printed. `next` is the first comment that has not been. */
export interface Page {
  readonly text: string;
  readonly comments: readonly Span[];
  next: number;
  /** A comment stands inside the current item, where no list can place it. */
  stranded: boolean;
}

/** An item of a list, printed when its turn comes so that comments are met in order. */
export interface Item {
  readonly span: Span;
  readonly print: () => Doc;
}

/** Source as it was written. */
export function verbatim(page: Page, { start, end }: Span): Doc {
  while (page.comments[page.next]?.start >= start && page.comments[page.next].start < end) page.next++;
  return utils.replaceEndOfLine(page.text.slice(start, end).replaceAll("\r\n", "\n"));
}

/** Nodes as the items of a list. */
export const itemsOf = <Node extends { span: Span }>(
  page: Page,
  nodes: readonly Node[],
  print: (page: Page, node: Node) => Doc,
): Item[] => nodes.map((node) => ({ span: node.span, print: () => print(page, node) }));

/** An item with a comment in the middle of an expression is left as it was written. */
function printItem(page: Page, item: Item): Doc {
  const { stranded } = page;
  page.stranded = false;
  const printed = item.print();
  const doc = page.stranded || page.comments[page.next]?.start < item.span.end ? verbatim(page, item.span) : printed;
  page.stranded = stranded;
  return doc;
}

/** The items and comments in `span`, each followed by what `after` gives. */
export function rows(page: Page, items: Item[], span: Span, after: (last: boolean) => Doc = () => ""): Doc[] {
  const docs: Doc[] = [];
  let end = span.start;
  const add = (at: Span, doc: Doc): void => {
    if (docs.length > 0) docs.push(/\n\s*\n/.test(page.text.slice(end, at.start)) ? [hardline, hardline] : line);
    docs.push(doc);
    end = at.end;
  };
  const commentsBefore = (limit: number): void => {
    while (page.comments[page.next]?.start < limit) {
      const comment = page.comments[page.next++];
      const words = page.text.slice(comment.start, comment.end).trimEnd();
      const trails = !page.text.slice(end, comment.start).includes("\n");
      // On a line of its own, a trailing `///` would come to document what follows.
      const ownLine = page.text.slice(page.text.lastIndexOf("\n", comment.start) + 1, comment.start).trim() === "";
      if (comment.start < span.start || (!ownLine && (docs.length === 0 || !trails) && words.startsWith("///")))
        page.stranded = true;
      if (docs.length > 0 && trails) docs.push(lineSuffix(` ${words}`), breakParent);
      else add(comment, [words, breakParent]);
    }
  };
  for (const [index, item] of items.entries()) {
    commentsBefore(item.span.start);
    add(item.span, [printItem(page, item), after(index === items.length - 1)]);
  }
  commentsBefore(span.end);
  return docs;
}

/** Items in braces: on one line if they fit and the first was written on the brace's line, else one a line. */
export function braces(page: Page, items: Item[], span: Span, alwaysBreak = false): Doc {
  const before = page.text.slice(span.start, items.at(0)?.span.start ?? span.start);
  const inner = rows(page, items, span, (last) => (last ? "" : ifBreak("", ",")));
  if (inner.length === 0) return "{}";
  return group(["{", indent([line, inner]), line, "}"], { shouldBreak: alwaysBreak || /\n[ \t]*$/.test(before) });
}

/** Items in round or square brackets. With `hug`, a sole item keeps the brackets on its own lines. */
export function brackets(page: Page, pair: "()" | "[]", items: Item[], span: Span, hug = false): Doc {
  if (hug && !(page.comments[page.next]?.start < span.end))
    return [
      pair[0],
      builders.join(
        ", ",
        items.map((item) => item.print()),
      ),
      pair[1],
    ];
  const inner = rows(page, items, span, (last) => (last ? ifBreak(",") : ","));
  return inner.length === 0 ? pair : group([pair[0], indent([softline, inner]), softline, pair[1]]);
}
