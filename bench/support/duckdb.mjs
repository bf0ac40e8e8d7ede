// node duckdb.mjs SQL: runs a statement on all cores.
import { DuckDBInstance } from "@duckdb/node-api";

const connection = await (await DuckDBInstance.create()).connect();
await connection.run(process.argv[2]);
