import { existsSync } from "node:fs";
import { join } from "node:path";
import mysql from "mysql2/promise";
import { type DatabaseServer, ServerProcess } from "./database-server.js";
import { freePort, LOOPBACK } from "./ports.js";

/** Debian keeps the server off the search path of users other than root. */
const PROGRAM = existsSync("/usr/sbin/mariadbd") ? "/usr/sbin/mariadbd" : "mariadbd";

/** Starts MariaDB on a free loopback port. `settings` are server settings, such as `{ "sql-mode": "" }`. */
export async function startMariadb(settings: Record<string, string> = {}): Promise<DatabaseServer> {
  const server = new ServerProcess("mysql");
  const port = await freePort();
  const [user, password] = ["flowc", "mariadb-test-secret"];
  const socketPath = join(server.folder, "socket");
  const storage = ["--no-defaults", `--datadir=${join(server.folder, "data")}`, "--innodb-log-file-size=16M"];
  await server.run("mariadb-install-db", [...storage, "--auth-root-authentication-method=normal", "--skip-test-db"]);

  async function administer(sql: string): Promise<void> {
    const connection = await mysql.createConnection({ socketPath, user: "root" });
    await connection.query(sql).finally(() => connection.end());
  }

  async function restart(): Promise<void> {
    await server.stop("SIGTERM");
    const all = {
      "bind-address": LOOPBACK,
      port,
      socket: socketPath,
      "skip-name-resolve": "on",
      "character-set-server": "utf8mb4",
      "innodb-flush-log-at-trx-commit": 2,
      ...settings,
    };
    const args = Object.entries(all).map(([name, value]) => `--${name}=${value}`);
    await server.start(PROGRAM, [...storage, ...args], () => administer("select 1"));
  }

  async function createDatabase(name: string): Promise<string> {
    await administer(`create database ${mysql.escapeId(name)}`);
    return `mysql://${user}:${password}@${LOOPBACK}:${port}/${name}`;
  }

  await restart();
  await administer(`grant all on *.* to '${user}'@'%' identified by '${password}'`);
  const url = await createDatabase("test");
  const stop = (): Promise<void> => server.stop("SIGTERM");
  return { port, user, password, url, createDatabase, restart, stop, close: () => server.close("SIGKILL") };
}
