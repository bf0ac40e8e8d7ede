/** Changes many rows by joining the table to a list of them. */
import type { Cell, Change, Link } from "../back-end.js";
import type { Column } from "../table.js";
import { changeInPieces, countHits, joinParts, piecesOf } from "../write-sql.js";
import { asColumn, mysqlDialect } from "./dialect.js";

const PIECE_ROWS = 512;

/** A longer value could be cut by the type that the server gives the list. */
const LONGEST_LISTED = 4000;

/** Rows as a table `s`, numbered in `n`, with the cells from position `first` on. */
function listOf(rows: readonly Cell[][], first: number): { text: string; parameters: Cell[] } {
  const names = rows[0].map((_, at) => `? as c${at}`).slice(first);
  const marks = names.map(() => "?").join(", ");
  const selects = rows.map((_, at) => (at === 0 ? `select 0 as n, ${names.join(", ")}` : `select ${at}, ${marks}`));
  return { text: `(${selects.join(" union all ")}) as s`, parameters: rows.flatMap((row) => row.slice(first)) };
}

/** A key takes its column's collation, or the server would refuse to compare them or leave its index unused. */
function sourceOf(name: string, column: Column, isKey: boolean): string {
  const { collation } = column;
  if (!isKey || collation === undefined) return asColumn(name, column, isKey);
  return `convert(${name} using ${collation.split("_")[0]}) collate ${collation}`;
}

/** Counts and locks the rows first, since MySQL gives only a total. */
export function changeByJoin(link: Link, change: Change): Promise<number[]> | undefined {
  const { kind, table, columns, rows } = change;
  const tooLong = (cell: Cell): boolean =>
    (cell instanceof Uint8Array || typeof cell === "string") && cell.length > LONGEST_LISTED;
  if (rows.some((row) => row.some(tooLong))) return undefined;
  const { assignments, condition } = joinParts(mysqlDialect, change, sourceOf);
  const joined = (list: string): string => `${table.sql} as t join ${list} on ${condition}`;
  return changeInPieces(piecesOf(rows, mysqlDialect, PIECE_ROWS), async (piece) => {
    const keys = listOf(piece, columns.length);
    const counts = await countHits(
      link,
      `select s.n from ${joined(keys.text)} for update`,
      keys.parameters,
      piece.length,
    );
    const found = piece.filter((_, at) => counts[at] > 0);
    if (kind === "match" || found.length === 0) return counts;
    const { text, parameters } = listOf(found, 0);
    const update = `update ${joined(text)} set ${assignments.map((assignment) => `t.${assignment}`).join(", ")}`;
    await link.execute({ text: kind === "update" ? update : `delete t from ${joined(text)}`, parameters });
    return counts;
  });
}
