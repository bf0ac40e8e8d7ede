import { Decimal } from "../../../values/decimal.js";
import { Duration, Instant } from "../../../values/instant.js";
import type { Cell, Dialect, Scalar } from "../back-end.js";
import { clockText, fit, SINGLE, utcText } from "../fit.js";
import { type Column, type ColumnType, type Facts, kindTable, splitType } from "../table.js";
import { standardSavepoint } from "../write-sql.js";

const kindOf = kindTable({
  int: "tinyint, smallint, mediumint, int, bigint, year, bit",
  decimal: "decimal",
  float: "float, double",
  bytes: "binary, varbinary, tinyblob, blob, mediumblob, longblob",
  date: "date",
  time: "time",
  datetime: "datetime",
  instant: "timestamp",
  json: "json",
});

/** What a declared type says. */
export function mysqlType({ type_name: type = "", collation }: Facts): ColumnType {
  const { base, sizes } = splitType(type.replace(/ (unsigned|zerofill)/g, ""));
  const kind = /^(tinyint|bit)\(1\)/.test(type) ? "bool" : kindOf(base);
  switch (kind) {
    case "bool":
    case "int":
      return { kind, type, scale: 0, precision: base === "bigint" ? 19 : 10 };
    case "decimal":
      return { kind, type, precision: sizes[0], scale: sizes[1] ?? 0 };
    case "float":
      return { kind, type, precision: base === "float" ? SINGLE : undefined, scale: sizes[1] };
    case "time":
    case "datetime":
    case "instant":
      return { kind, type, scale: sizes[0] ?? 0 };
    default:
      return { kind, type, collation, length: base.endsWith("char") ? sizes[0] : undefined };
  }
}

/** A text as a value of a column. MySQL compares a number with a text as doubles, and stores a text in a bit by its bytes. */
export function asColumn(text: string, { kind, type, scale }: Column, isKey: boolean): string {
  if (type.startsWith("bit")) return `cast(${text} as unsigned)`;
  return isKey && (kind === "int" || kind === "decimal") ? `cast(${text} as decimal(65, ${scale}))` : text;
}

function encode(value: Scalar, column: Column): Cell {
  // Such a float is rounded to its places.
  if (column.kind === "float" && column.scale !== undefined) return fit(value, { ...column, kind: "decimal" });
  const cell = fit(value, column);
  return column.kind === "instant" ? (cell as string).slice(0, -1) : cell;
}

function cellOf(value: Scalar): Cell {
  if (typeof value === "boolean" || Number.isSafeInteger(value)) return BigInt(value as number | boolean);
  if (typeof value === "number" || value instanceof Uint8Array) return value;
  return value instanceof Instant ? utcText(value) : value instanceof Duration ? clockText(value) : String(value);
}

/** The SQL of MySQL and MariaDB. */
export const mysqlDialect: Dialect = {
  name: "MySQL",
  lexicon: {
    quoted: /'(?:[^'\\]|\\[^])*'?|"(?:[^"\\]|\\[^])*"?|`[^`]*`?/,
    comment: /(?:#|--(?=\s))[^\n]*|\/\*(?!M?!)[^]*?(?:\*\/|$)/,
    placeholder: /\?/,
  },
  maxParameters: 65_535,
  maxRows: 1024,
  defaultKeyword: true,
  // Not with every storage engine.
  snapshots: false,
  fragile: false,
  commitsOn:
    /^\s*((create|drop)\s+(?!\s|(or\s+replace\s+)?temporary)|(alter|truncate|rename|grant|revoke|lock|analyze|optimize)\b)/,
  ping: "select 1",
  quote: (name) => `\`${name.replaceAll("`", "``")}\``,
  savepoint: standardSavepoint,
  emptyRow: () => "() values ()",
  slot: (column, _position, isKey) => asColumn("?", column, isKey),
  encode,
  bind(value, parameters) {
    parameters.push(cellOf(value));
    return value instanceof Decimal ? `cast(? as decimal(65, ${value.scale}))` : "?";
  },
  bindList(items, _parameters, { operator }) {
    if (operator === undefined) return undefined;
    if (items.length === 0) return `${operator} (select null from dual where false)`;
    const numbers = items.every((item) => Number.isSafeInteger(item) || item instanceof Decimal);
    return numbers && items.length > 1000 ? `${operator} (${items.map(String).join(", ")})` : undefined;
  },
};
