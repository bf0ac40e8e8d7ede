/** The storage behind the stand-ins for SQL Server and Oracle: SQLite, made to keep declared types and to enforce their sizes. */
import Libsql from "libsql";

export type Fault = "duplicate" | "null" | "check" | "length" | "overflow" | "table" | "column" | "syntax";

export interface EmulatedColumn {
  name: string;
  /** As declared, in lower case with no spaces after commas. Empty for an expression. */
  type: string;
  nullable: boolean;
}

const FAULTS: [RegExp, Fault][] = [
  [/UNIQUE/, "duplicate"],
  [/NOT NULL/, "null"],
  [/failed: length/, "length"],
  [/failed: overflow/, "overflow"],
  [/CHECK/, "check"],
  [/no such table/, "table"],
  [/no such column|has no column/, "column"],
];

const TYPES =
  /((?:\w+|"[^"]+"|\[[^\]]+\])) ((?:n?varchar2?|decimal|number|datetime2|datetimeoffset|time|timestamp)\([\w, ]+\)(?: with time zone)?|date\b|datetime\b|varbinary\(max\))/gi;

/** Stores these types as text, which SQLite leaves as it is. */
function keepingTypes(definition: string): string {
  return definition.replace(TYPES, (_, column, declared) => {
    const type = declared.toLowerCase().replaceAll(", ", ",");
    const [size, scale = 0] = (type.match(/(?<=[(,])\d+/g) ?? []).map(Number);
    if (size === undefined || type.includes("time")) return `${column} "text:${type}"`;
    if (type.includes("char")) return `${column} "text:${type}" constraint length check (length(${column}) <= ${size})`;
    return `${column} "text:${type}" constraint overflow check (abs(${column}) < 1e${size - scale})`;
  });
}

const declared = (type: string | null): string => (type ?? "").replace(/^"?text:|"$/g, "").toLowerCase();

export class EmulatedDatabase {
  private readonly sqlite = new Libsql(":memory:");

  constructor(private readonly errorOf: (fault: Fault, message: string) => Error) {
    this.sqlite.defaultSafeIntegers(true);
  }

  get inTransaction(): boolean {
    return this.sqlite.inTransaction;
  }

  /** Parameters are numbered, as in `?1`. */
  run(text: string, parameters: unknown[] = []): { columns: EmulatedColumn[]; rows: unknown[][]; count: number } {
    return this.sorting(() => {
      const statement = this.sqlite.prepare(/^\s*(create|alter)/i.test(text) ? keepingTypes(text) : text);
      if (!statement.reader) return { columns: [], rows: [], count: statement.run(parameters).changes };
      const rows = statement.raw().all(parameters) as unknown[][];
      return { columns: this.columnsOf(text), rows, count: rows.length };
    });
  }

  columnsOf(text: string): EmulatedColumn[] {
    return this.sorting(() => this.sqlite.prepare(text).columns()).map(({ name, type, table, column }) => ({
      name,
      type: declared(type),
      nullable: this.table(table ?? "").find((known) => known.name === column)?.nullable ?? true,
    }));
  }

  /** The columns of a table; none if it does not exist. */
  table(name: string) {
    const text =
      'select c.name, c.type, "notnull" or pk, dflt_value, pk, t.name from sqlite_master t, pragma_table_info(t.name) c where t.name = ? collate nocase';
    return (this.sqlite.prepare(text).raw().all([name]) as never[][]).map(
      ([column, type, required, fallback, key, table]) => ({
        table: table as string,
        name: column as string,
        type: declared(type),
        nullable: !required,
        fallback: fallback as string | null,
        key: Boolean(key),
      }),
    );
  }

  private sorting<T>(action: () => T): T {
    try {
      return action();
    } catch (thrown) {
      const { message } = thrown as Error;
      throw this.errorOf(FAULTS.find(([pattern]) => pattern.test(message))?.[1] ?? "syntax", message);
    }
  }
}
