import type { ConnectionOptions } from "node:tls";
import type pg from "pg";
import { loadDriver } from "../../driver.js";
import { type Address, addressOf, CONNECT_MILLISECONDS } from "../address.js";
import type { BackEnd, Links, SqlOptions } from "../back-end.js";
import { Gate } from "../gate.js";
import { securedLinks, TLS_OPTIONS, tlsOf, usualMode } from "../tls.js";
import { changeByArrays, copyInto, copyRows } from "./bulk.js";
import { call, findTables } from "./catalog.js";
import { postgresDialect } from "./dialect.js";
import { judgePostgres } from "./errors.js";
import { PostgresLink } from "./link.js";

const OPTIONS = [...TLS_OPTIONS, "host", "options", "application_name", "connect_timeout", "channel_binding"];

/** Keeps results from depending on how the server was set up. */
const SETTINGS =
  "set timezone = 'UTC'; set datestyle = 'ISO'; set intervalstyle = 'postgres'; set client_encoding = 'UTF8'";

function poolOf(driver: typeof pg, address: Address, tls: ConnectionOptions | undefined): Links<PostgresLink> {
  const { host, port, database, user, password, poolSize, options, target } = address;
  const pool = new driver.Pool({
    host,
    port,
    database,
    user,
    password,
    ssl: tls ?? false,
    enableChannelBinding: options.get("channelbinding") !== "disable",
    options: options.get("options"),
    application_name: options.get("applicationname") ?? "flowc",
    connectionTimeoutMillis: Number(options.get("connecttimeout")) * 1000 || CONNECT_MILLISECONDS,
    keepAlive: true,
    max: poolSize,
  });
  // The pool drops an idle connection that has broken, and opens another when one is needed.
  pool.on("error", () => undefined);
  const prepared = new WeakSet<pg.PoolClient>();
  async function connect(): Promise<PostgresLink> {
    const client = await pool.connect();
    const link = new PostgresLink(driver, client, (discard) => client.release(discard));
    if (prepared.has(client)) return link;
    await link.execute({ text: SETTINGS, parameters: [] }).catch((thrown) => {
      link.release(true);
      throw thrown;
    });
    prepared.add(client);
    return link;
  }
  return { target, gate: new Gate(poolSize), connect, close: () => pool.end() };
}

function ownPool(driver: typeof pg, address: Address): Links<PostgresLink> {
  const usual = usualMode(address, "prefer");
  // As in PostgreSQL's own client, the variable does not apply to a socket.
  const tls = tlsOf(address, usual === "disable" ? usual : process.env.PGSSLMODE || usual);
  return securedLinks(tls, (settings) => poolOf(driver, address, settings));
}

function lent(driver: typeof pg, client: pg.Pool | pg.Client): Links<PostgresLink> {
  const isPool = "totalCount" in client;
  async function connect(): Promise<PostgresLink> {
    if (!isPool) return new PostgresLink(driver, client);
    const borrowed = await client.connect();
    return new PostgresLink(driver, borrowed, (discard) => borrowed.release(discard));
  }
  const gate = Gate.of(client, isPool ? client.options.max : 1);
  return { target: "PostgreSQL through the app's client", gate, connect, close: async () => undefined };
}

/** Opens a pool to PostgreSQL, or uses an app's `pg` pool or client. */
export function openPostgres(options: SqlOptions, client: unknown): BackEnd<PostgresLink> {
  const driver = loadDriver<typeof pg>("pg", "PostgreSQL");
  return {
    ...(client === undefined
      ? ownPool(driver, addressOf(options, "PostgreSQL", 5432, OPTIONS))
      : lent(driver, client as pg.Pool | pg.Client)),
    dialect: postgresDialect,
    judge: judgePostgres,
    findTables,
    insert: copyInto,
    stream: copyRows,
    change: changeByArrays,
    call,
  };
}
