/** Joins each format's cursor and writer. */
import { csvCursor } from "./csv/cursor.js";
import { csvFrame, csvWriter } from "./csv/writer.js";
import type { Cursor, Format, Frame } from "./format.js";
import { jsonCursor, jsonLinesCursor } from "./json/cursor.js";
import { jsonFrame, jsonLinesFrame, jsonLinesWriter, jsonWriter } from "./json/writer.js";
import type { CsvOptions, JsonLinesOptions, JsonOptions, Layout, XmlOptions } from "./layout.js";
import type { Writer } from "./writer.js";
import { xmlCursor } from "./xml/cursor.js";
import { xmlFrame, xmlWriter } from "./xml/writer.js";

function formatOf<Options>(
  contentType: string,
  options: Options,
  cursor: (layout: Layout, options: Options, decoded: boolean) => Cursor,
  writer: (layout: Layout, options: Options, many: boolean, decoded: boolean) => Writer,
  frame: (layout: Layout, options: Options, many: boolean, decoded: boolean) => Frame,
): Format {
  return {
    contentType,
    cursor: (layout, decoded) => cursor(layout, options, decoded),
    writer: (layout, many, decoded) => writer(layout, options, many, decoded),
    frame: (layout, many, decoded) => frame(layout, options, many, decoded),
  };
}

/** Delimited text, a record on each row. */
export const csv = (options: CsvOptions = {}): Format => formatOf("text/csv", options, csvCursor, csvWriter, csvFrame);

/** One JSON document. */
export const json = (options: JsonOptions = {}): Format =>
  formatOf("application/json", options, jsonCursor, jsonWriter, jsonFrame);

/** JSON Lines, a record on each line. */
export const jsonl = (options: JsonLinesOptions = {}): Format =>
  formatOf("application/jsonl", options, jsonLinesCursor, jsonLinesWriter, jsonLinesFrame);

/** One XML document. */
export const xml = (options: XmlOptions = {}): Format =>
  formatOf("application/xml", options, xmlCursor, xmlWriter, xmlFrame);

/** How a record with no format of its own is read and written. */
export const plainFormat: Format = json();
