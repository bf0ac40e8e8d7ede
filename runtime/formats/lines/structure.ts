/** How the profiles of a `csv` or `fixed` file map to its lines. */
import type { CsvOptions, Layout } from "../layout.js";
import { unfit } from "../writing/plans.js";

/** The positions of the fields that make up a layout's own line: all but the nested records, which have their own lines. */
export function lineFields(layout: Layout): number[] {
  const line: number[] = [];
  layout.fields.forEach((field, index) => {
    if ((field.list ?? 0) > (field.record === undefined ? 0 : 1)) {
      throw unfit(layout, `does not fit in lines: ${field.key} is a list, and only a list of records can be lines`);
    }
    if (field.record !== undefined) return;
    if (line.length > 0 && line.at(-1) !== index - 1) {
      throw unfit(layout, `does not fit in lines: put ${field.key} next to the other fields of its line`);
    }
    line.push(index);
  });
  return line;
}

/** Whether a CSV file has several kinds of line, and so no header. */
export function isMultiRecord(layout: Layout, options: CsvOptions): boolean {
  return layout.fields.some(
    ({ record, tag }) => record !== undefined || (tag !== undefined && options.header !== true),
  );
}
