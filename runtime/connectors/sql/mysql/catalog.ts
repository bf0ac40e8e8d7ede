/** Asks MySQL about tables and procedures. */
import type { Cell, Link, Pages, ProcedureCall } from "../back-end.js";
import { partsOf } from "../errors.js";
import { findProcedure } from "../procedure.js";
import { type Facts, qualified, type QualifiedName, readFacts, type Table, tablesOf } from "../table.js";
import { mysqlDialect, mysqlType } from "./dialect.js";

const NO_SUCH_TABLE = 1146;

const TABLES = `
  select table_schema as schema_name, table_name as table_name from information_schema.tables
  where lower(table_schema) = lower(coalesce(?, database())) and lower(table_name) = lower(?)`;

const UNLOGGED = `
  select 1 from information_schema.tables t join information_schema.engines e on e.engine = t.engine
  where t.table_schema = ? and t.table_name = ? and e.transactions <> 'YES'`;

const PARAMETERS = `
  select r.routine_schema as schema_name, r.routine_name as procedure_name, p.parameter_name as parameter_name,
    p.parameter_mode as direction, p.dtd_identifier as type_name
  from information_schema.routines r
  left join information_schema.parameters p
    on p.specific_schema = r.routine_schema and p.specific_name = r.specific_name and p.routine_type = r.routine_type
  where r.routine_type = 'PROCEDURE' and lower(r.routine_schema) = lower(coalesce(?, database())) and lower(r.routine_name) = lower(?)
  order by p.ordinal_position`;

async function columnFacts(link: Link, { schema_name = "", table_name = "" }: Facts): Promise<Facts[]> {
  const text = `show full columns from ${qualified(mysqlDialect, schema_name, table_name)}`;
  const columns = await readFacts(link, { text, parameters: [] }).catch((thrown) =>
    partsOf(thrown).errno === NO_SUCH_TABLE ? [] : Promise.reject(thrown),
  );
  const unlogged = await readFacts(link, { text: UNLOGGED, parameters: [schema_name, table_name] });
  return columns.map(({ field, type, collation, null: nullable, key, default: fallback, extra = "" }) => {
    const generated = /(virtual|stored) generated/i.test(extra);
    return {
      schema_name,
      table_name,
      column_name: field,
      type_name: type,
      collation,
      is_nullable: String(nullable === "YES"),
      has_default: String(fallback !== undefined),
      is_identity: String(generated || extra.includes("auto_increment")),
      is_generated: String(generated),
      is_key: String(key === "PRI"),
      is_unlogged: String(unlogged.length > 0),
    };
  });
}

/** The tables of a name. A temporary one is in no list, so its exact name is tried too. */
export async function findTables(link: Link, { schema, name }: QualifiedName): Promise<Table[]> {
  const parameters = [schema, name];
  const listed = await readFacts(link, { text: TABLES, parameters });
  const asGiven = { text: "select coalesce(?, database()) as schema_name, ? as table_name", parameters };
  const facts: Facts[] = [];
  for (const table of listed.length > 0 ? listed : await readFacts(link, asGiven))
    facts.push(...(await columnFacts(link, table)));
  return tablesOf(facts, mysqlDialect, mysqlType);
}

/** Calls a procedure, whose out values pass through variables of the connection. */
export async function* call(link: Link, request: ProcedureCall): Pages {
  const facts = await readFacts(link, { text: PARAMETERS, parameters: [request.name.schema, request.name.name] });
  const procedure = findProcedure(facts, request, mysqlType);
  const parameters: Cell[] = [];
  const passed: string[] = [];
  const outs: string[] = [];
  for (const parameter of procedure.parameters) {
    const cell = parameter.value == null ? null : mysqlDialect.encode(parameter.value, parameter);
    if (parameter.gives) {
      const variable = `@flowc_out_${outs.length}`;
      await link.execute({ text: `set ${variable} = ?`, parameters: [cell] });
      outs.push(`${variable} as ${mysqlDialect.quote(parameter.name)}`);
      passed.push(variable);
    } else {
      passed.push(mysqlDialect.slot(parameter, parameters.push(cell), false));
    }
  }
  const text = `call ${qualified(mysqlDialect, procedure.schema, procedure.name)}(${passed.join(", ")})`;
  for await (const page of link.query({ text, parameters })) {
    if (outs.length > 0 && (request.out || page.columns.length === 0)) continue;
    yield page;
    if (page.last) return;
  }
  yield* link.query({ text: `select ${outs.join(", ")}`, parameters: [] });
}
