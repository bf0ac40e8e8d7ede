/**
 * Stands in for a pool of the `oracledb` driver. It enforces Oracle's limits and gives its error numbers; names are in upper case,
 * an empty text is null, nothing is committed unasked, and numbers and dates are lossy unless they are fetched as text.
 */
import oracledb from "oracledb";
import { Decimal } from "../../../runtime/index.js";
import { type EmulatedColumn, EmulatedDatabase } from "./emulated-database.js";

const NUMBERS = {
  duplicate: 1,
  null: 1400,
  check: 2290,
  length: 12899,
  overflow: 1438,
  table: 942,
  column: 904,
  syntax: 900,
};

export function oracleError(errorNum: number, message: string): Error {
  const code = `ORA-${String(errorNum).padStart(5, "0")}`;
  return Object.assign(new Error(`${code}: ${message}`), { code, errorNum });
}

/** A procedure's parameters are `[name, type, direction]`. Its body gives the out values; a cursor's is a query. */
export interface StandInProcedure {
  parameters: [string, string, string][];
  body(values: Record<string, unknown>): Record<string, unknown>;
}

function factsOf(type: string) {
  const sizes = (type.match(/(?<=[(,])\d+/g) ?? []).map(Number);
  const name = type.toUpperCase().replace(/\(.*\)/, "");
  if (name === "INTEGER" || name === "") return { name: "NUMBER", scale: name === "" ? -127 : 0 };
  if (name === "NUMBER") return { name, precision: sizes[0], scale: sizes[1] ?? 0 };
  return name.includes("CHAR")
    ? { name: "VARCHAR2", length: sizes[0] }
    : { name, precision: sizes[0], scale: sizes[0] };
}

function metadataOf({ name, type, nullable }: EmulatedColumn) {
  const { name: dbTypeName, precision, scale, length } = factsOf(type);
  const dbType = oracledb[`DB_TYPE_${dbTypeName}`];
  return { name: name.toUpperCase(), dbTypeName, dbType, precision, scale, byteSize: length, nullable };
}

function driverValue(value: unknown, column: ReturnType<typeof metadataOf>, options): unknown {
  if (value === null) return null;
  const fetched = options.fetchTypeHandler?.(column)?.type;
  if (/LOB/.test(column.dbTypeName) && fetched === undefined) return { kind: "a stream" };
  if (/DATE|TIMESTAMP/.test(column.dbTypeName)) return new Date(value as string);
  if (column.dbTypeName === "BINARY_DOUBLE") return Number(value);
  if (column.dbTypeName !== "NUMBER") return value;
  const digits = String(value as string)
    .replace(/(\.\d*?)0+$/, "$1")
    .replace(/\.$/, "");
  return fetched === oracledb.STRING ? digits : Number(digits);
}

/** Applies the conversions around binds as a session with a decimal comma would, and gives the text in SQLite's form. */
function converted(text: string, values: unknown[]): string {
  const convert = (_: string, name: string, position: string): string => {
    const value = values[Number(position) - 1] as string | null;
    const form = { date: /^[\d-]{10}T[\d:]{8}$/, timestamp: /^[\d-]{10}T[\d:]{8}\.\d+$/ }[name];
    if (value !== null && form?.test(value) === false) throw oracleError(1861, "literal does not match format string");
    if (value !== null && form === undefined) {
      if (value.includes(".")) throw oracleError(1722, "invalid number");
      values[Number(position) - 1] = Decimal.parse(value).toString();
    }
    return `:${position}`;
  };
  return text
    .replace(/to_(number|binary_double|date|timestamp)\(:(\d+)(?:, '[^']*')?\)/g, convert)
    .replace(/from_tz\((:\d+), '\+00:00'\)/g, "$1")
    .replace(/('[^']*')|:(\d+)/g, (_, literal, position) => literal ?? `?${position}`)
    .replace(/in \((select \?\d+ from dual(?: union all )?)+\)/, (list) => `in (${list.match(/\?\d+/g)!.join(", ")})`)
    .replaceAll('"APP".', "")
    .replaceAll(" from dual", "");
}

function cursorOf({ columns, rows }: { columns: EmulatedColumn[]; rows: unknown[][] }, options) {
  const metaData = columns.map(metadataOf);
  const getRows = async (count: number) =>
    rows.splice(0, count).map((row) => row.map((value, at) => driverValue(value, metaData[at], options)));
  return { metaData, getRows, close: async () => undefined };
}

const tableOf = (records: object[]) => ({
  columns: Object.keys(records[0] ?? { none: 0 }).map((name) => ({ name, type: "varchar2(99)", nullable: true })),
  rows: records.map((record) => Object.values(record).map((value) => value?.toString() ?? null)),
});

export class OracleStandIn {
  readonly poolMax = 1;
  readonly procedures = new Map<string, StandInProcedure>();
  /** Sees each statement first, and may throw. */
  intercept: ((text: string) => void) | undefined;
  private readonly data = new EmulatedDatabase((fault, message) => oracleError(NUMBERS[fault], message));

  async getConnection() {
    const finish = (step: string) => async () => {
      this.intercept?.(step);
      if (this.data.inTransaction) this.data.run(step);
    };
    return {
      execute: async (text, binds, options) => this.execute(text, binds, options),
      executeMany: async (text, rows, options) => this.executeMany(text, rows, options),
      getStatementInfo: async (text: string) => ({
        metaData: /all_(tab_cols|procedures)/.test(text)
          ? []
          : this.data.columnsOf(converted(text, Array(9000).fill(null))).map(metadataOf),
      }),
      commit: finish("commit"),
      rollback: finish("rollback"),
      close: async () => this.data.inTransaction && this.data.run("rollback"),
    };
  }

  private run(text: string, given: unknown[]) {
    this.intercept?.(text);
    if (/;\s*$/.test(text)) throw oracleError(933, "SQL command not properly ended");
    if (/in \((?:[\w(]*:\d+\)?, ){1000}/.test(text))
      throw oracleError(1795, "maximum number of expressions in a list is 1000");
    if (!this.data.inTransaction) this.data.run("begin");
    const values = given.map((value) => (value === "" ? null : value));
    return this.data.run(converted(text, values), values);
  }

  private execute(text: string, binds, options) {
    if (text.startsWith("declare")) return this.call(text, binds, options);
    const values = binds.map((bind) => bind.val);
    if (text.includes("all_tab_cols")) return { resultSet: cursorOf(this.columns(values[0]), options) };
    if (text.includes("all_procedures")) return { resultSet: cursorOf(this.parameters(values[0]), options) };
    const [, list = "", inner = text] = /^select (.*?) from \(([^]*)\n\)$/.exec(text) ?? [];
    const result = this.run(inner, values);
    if (options.autoCommit) this.data.run("commit");
    for (const [at, column] of result.columns.entries()) {
      const zoned = list.includes(`to_char(sys_extract_utc("${column.name.toUpperCase()}")`);
      if (zoned || list.includes(`to_char("${column.name.toUpperCase()}"`)) column.type = "varchar2(40)";
      if (zoned) for (const row of result.rows) row[at] &&= `${row[at] as string}Z`;
    }
    return result.columns.length > 0 ? { resultSet: cursorOf(result, options) } : { rowsAffected: result.count };
  }

  private executeMany(text: string, rows: unknown[][], { bindDefs, autoCommit }) {
    if (/^\s*select/.test(text)) throw new Error("NJS-157: executeMany() cannot be used with SELECT statements");
    const tooLong = (value, at) => value !== null && Buffer.byteLength(value) > bindDefs[at].maxSize;
    if (rows.some((row) => row.some(tooLong))) throw new Error("NJS-058: maxSize is too small for the value");
    const dmlRowCounts = rows.map((row) => this.run(text, row).count);
    if (autoCommit) this.data.run("commit");
    return { dmlRowCounts };
  }

  private columns(name: string) {
    const facts = this.data.table(name).map((column) => ({
      schema_name: "APP",
      table_name: column.table.toUpperCase(),
      column_name: column.name.toUpperCase(),
      type_name: factsOf(column.type).name,
      digits: factsOf(column.type).precision,
      places: factsOf(column.type).scale,
      characters: factsOf(column.type).length ?? 0,
      is_nullable: Number(column.nullable),
      has_default: column.fallback && 1,
      is_key: Number(column.key),
    }));
    return tableOf(facts);
  }

  private parameters(name: string) {
    const facts = this.procedures.get(name.toUpperCase())?.parameters.map(([parameter_name, type_name, direction]) => ({
      schema_name: "APP",
      procedure_name: name.toUpperCase(),
      parameter_name,
      type_name,
      direction,
    }));
    return tableOf(facts ?? []);
  }

  private call(text: string, binds, options) {
    const procedure = this.procedures.get(/"APP"\."(\w+)"/.exec(text)![1])!;
    const given = procedure.parameters.map(([name, type], at) => {
      const value = binds[`i${at}`]?.val;
      return [name, type === "NUMBER" && value !== undefined ? Decimal.parse(value) : value];
    });
    const outs = procedure.body(Object.fromEntries(given));
    const outBinds = procedure.parameters.flatMap(([name, type], at) => {
      if (binds[`o${at}`]?.dir !== oracledb.BIND_OUT) return [];
      return [[`o${at}`, type === "REF CURSOR" ? cursorOf(this.data.run(outs[name] as string), options) : outs[name]]];
    });
    return { outBinds: Object.fromEntries(outBinds) };
  }
}
