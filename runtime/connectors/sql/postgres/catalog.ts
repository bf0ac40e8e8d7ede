/** Asks PostgreSQL about tables and procedures. */
import type { Cell, Link, Pages, ProcedureCall } from "../back-end.js";
import { findProcedure } from "../procedure.js";
import { qualified, type QualifiedName, readFacts, type Table, tablesOf } from "../table.js";
import { postgresDialect, postgresType } from "./dialect.js";

const COLUMNS = `
  select n.nspname as schema_name, c.relname as table_name, a.attname as column_name,
    format_type(coalesce(nullif(t.typbasetype, 0), t.oid), -1) as type_name,
    case when t.typbasetype = 0 then a.atttypmod else t.typtypmod end as modifier,
    not (a.attnotnull or t.typnotnull) as is_nullable,
    a.atthasdef or t.typdefault is not null or c.relkind in ('v', 'f') as has_default,
    a.attidentity <> '' or a.attgenerated <> '' or coalesce(pg_get_expr(d.adbin, d.adrelid) like 'nextval(%', false) as is_identity,
    a.attidentity = 'a' or a.attgenerated <> '' as is_generated,
    exists (select from pg_index i where i.indrelid = c.oid and i.indisprimary and a.attnum = any (i.indkey)) as is_key,
    c.relkind in ('r', 'p') and not c.relhasrules and not c.relrowsecurity
      and not exists (select from pg_trigger g where g.tgrelid = c.oid and not g.tgisinternal and g.tgtype & 7 = 7) as is_plain
  from pg_class c
  join pg_namespace n on n.oid = c.relnamespace
  join pg_attribute a on a.attrelid = c.oid and a.attnum > 0 and not a.attisdropped
  join pg_type t on t.oid = a.atttypid
  left join pg_attrdef d on d.adrelid = c.oid and d.adnum = a.attnum
  where c.relkind in ('r', 'p', 'v', 'm', 'f') and lower(c.relname) = lower($1)
    and coalesce(lower(n.nspname) = lower($2), pg_table_is_visible(c.oid))
  order by c.oid, a.attnum`;

const PARAMETERS = `
  select n.nspname as schema_name, p.proname as procedure_name, p.oid as overload, p.prokind as kind,
    a.name as parameter_name, format_type(a.type, -1) as type_name,
    case when a.type is null then null when a.mode in ('o', 't') then 'out' when a.mode = 'b' then 'inout' else 'in' end as direction,
    pg_get_function_arg_default(p.oid, a.place::int) is not null as has_default
  from pg_proc p
  join pg_namespace n on n.oid = p.pronamespace
  left join unnest(coalesce(p.proallargtypes, p.proargtypes::oid[]), p.proargmodes, p.proargnames)
    with ordinality as a(type, mode, name, place) on true
  where p.prokind in ('f', 'p') and lower(p.proname) = lower($1)
    and coalesce(lower(n.nspname) = lower($2), pg_function_is_visible(p.oid))
  order by p.oid, a.place`;

/** The tables of a name. */
export async function findTables(link: Link, { schema, name }: QualifiedName): Promise<Table[]> {
  return tablesOf(await readFacts(link, { text: COLUMNS, parameters: [name, schema] }), postgresDialect, postgresType);
}

/** Calls a procedure or a function. Both give their out values as a row. */
export async function* call(link: Link, request: ProcedureCall): Pages {
  const facts = await readFacts(link, { text: PARAMETERS, parameters: [request.name.name, request.name.schema] });
  const procedure = findProcedure(facts, request, postgresType);
  const isFunction = procedure.facts.kind === "f";
  const parameters: Cell[] = [];
  const passed = procedure.parameters
    .filter(({ value, takes, hasDefault }) => value !== undefined || (!hasDefault && (takes || !isFunction)))
    .map((parameter) => {
      const { name, value, type } = parameter;
      const position = parameters.push(value == null ? null : postgresDialect.encode(value, parameter));
      return `${name === "" ? "" : `${postgresDialect.quote(name)} => `}$${position}::${type}`;
    });
  const invocation = `${qualified(postgresDialect, procedure.schema, procedure.name)}(${passed.join(", ")})`;
  yield* link.query({ text: isFunction ? `select * from ${invocation}` : `call ${invocation}`, parameters });
}
