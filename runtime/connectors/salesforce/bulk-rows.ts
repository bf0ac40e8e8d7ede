/** Changes as the CSV of a Bulk job, and the way back from its results, which come in any order. */
import { JsonNumber } from "../../values/json.js";
import { type Change, type Fields, isRecordId, normalised, type Target } from "./changes.js";

const NULL_CELL = "#N/A";
/** Salesforce takes 100 MB for a job. */
const JOB_BYTES = 90 * 1024 * 1024;

type Cells = Map<string, string | boolean | JsonNumber | null>;

/** A change's cells, or `undefined` if CSV would alter it: there an empty text means "no change", and `#N/A` means null. */
function cellsOf(fields: Fields, prefix = "", cells: Cells = new Map()): Cells | undefined {
  for (const [name, value] of fields) {
    if (typeof value === "string" && (value.trim() === "" || value.trim().toUpperCase() === NULL_CELL))
      return undefined;
    if (value === null && (prefix !== "" || name.endsWith("__r"))) return undefined;
    if (typeof value !== "object" || value === null || value instanceof JsonNumber) cells.set(prefix + name, value);
    else if (prefix !== "" || cellsOf(value, `${name}.`, cells) === undefined) return undefined;
  }
  return cells;
}

function cellText(value: string | boolean | JsonNumber | null | undefined): string {
  return value === undefined
    ? ""
    : value === null
      ? NULL_CELL
      : value instanceof JsonNumber
        ? value.digits
        : String(value);
}

const inQuotes = (text: string): string => `"${text.replaceAll('"', '""')}"`;

/** Salesforce writes these back in forms of its own, so they cannot tell rows apart. */
const TEMPORAL = /^(\d{4}-\d\d-\d\d|\d\d:\d\d:\d\d)/;

/** The rows of one job. */
export class BulkRows {
  /** The positions, among the changes, of those that the job carries. The others must go another way. */
  readonly carried: number[] = [];
  readonly csv: string;
  private readonly telling: string[];
  private readonly positions = new Map<string, number>();

  /** Takes only rows that differ in their key or, with no key, in their texts, so that no result can be mistaken. */
  constructor({ keyField }: Target, changes: readonly Change[]) {
    const rows = changes.map(({ fields }) => cellsOf(fields));
    const columns = new Set<string>();
    const untelling = new Set<string>();
    for (const [name, value] of rows.flatMap((cells) => (cells === undefined ? [] : Array.from(cells)))) {
      columns.add(name);
      if (value !== null && (typeof value !== "string" || TEMPORAL.test(value))) untelling.add(name);
    }
    const header = Array.from(columns);
    this.telling = keyField === undefined ? header.filter((name) => !untelling.has(name)) : [keyField];
    const lines = [header.map(inQuotes).join(",")];
    let bytes = 0;
    for (const [position, cells] of rows.entries()) {
      if (cells === undefined) continue;
      const mark = this.markOf((name) => cellText(cells.get(name)));
      const line = header
        .map((name) => (cells.get(name) == null ? cellText(cells.get(name)) : inQuotes(cellText(cells.get(name)))))
        .join(",");
      bytes += Buffer.byteLength(line) + 1;
      if (bytes > JOB_BYTES) break;
      if (this.positions.has(mark) || line === "") continue;
      this.positions.set(mark, position);
      this.carried.push(position);
      lines.push(line);
    }
    this.csv = `${lines.join("\n")}\n`;
  }

  /** The position of the change that a row of results belongs to. Its columns are named in lower case. */
  positionOf(result: Readonly<Record<string, string | undefined>>): number | undefined {
    return this.positions.get(this.markOf((name) => result[name.toLowerCase()] ?? ""));
  }

  private markOf(cell: (name: string) => string): string {
    const plain = (text: string, name: string): string => {
      if (text === NULL_CELL) return "";
      // The first 15 characters of an id say it all, and there case counts.
      return /(^|[a-z])Id$/.test(name) && isRecordId(text) ? text.slice(0, 15) : normalised(text);
    };
    return JSON.stringify(this.telling.map((name) => plain(cell(name), name)));
  }
}
