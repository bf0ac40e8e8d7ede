import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { type DatabaseServer, ServerProcess } from "./database-server.js";
import { freePort, LOOPBACK } from "./ports.js";

const DEBIAN_FOLDER = "/usr/lib/postgresql";

/** The path of one of PostgreSQL's programs. Debian keeps them off the search path. */
export function postgresProgram(name: string): string {
  const versions = existsSync(DEBIAN_FOLDER) ? readdirSync(DEBIAN_FOLDER).sort((a, b) => Number(b) - Number(a)) : [];
  return versions.map((version) => join(DEBIAN_FOLDER, version, "bin", name)).find(existsSync) ?? name;
}

/** Starts PostgreSQL on a free loopback port. `settings` are server settings, such as `{ fsync: "on" }`. */
export async function startPostgres(settings: Record<string, string> = {}): Promise<DatabaseServer> {
  const server = new ServerProcess("postgres");
  const port = await freePort();
  const [user, password] = ["flowc", "postgres-test-secret"];
  const urlOf = (database: string): string => `postgres://${user}:${password}@${LOOPBACK}:${port}/${database}`;
  const data = join(server.folder, "data");
  const passwordFile = join(server.folder, "password");
  writeFileSync(passwordFile, password, { mode: 0o644 });
  const login = ["-U", user, "-A", "scram-sha-256", `--pwfile=${passwordFile}`];
  await server.run(postgresProgram("initdb"), ["-D", data, "-N", "-E", "UTF8", "--no-locale", ...login]);

  async function administer(sql: string): Promise<void> {
    const client = new pg.Client(urlOf("postgres")).on("error", () => undefined);
    await client.connect();
    await client.query(sql).finally(() => client.end());
  }

  async function restart(): Promise<void> {
    await server.stop("SIGINT");
    const all = { listen_addresses: LOOPBACK, port, unix_socket_directories: "", fsync: "off", ...settings };
    const args = Object.entries(all).flatMap(([name, value]) => ["-c", `${name}=${value}`]);
    await server.start(postgresProgram("postgres"), ["-D", data, ...args], () => administer("select 1"));
  }

  async function createDatabase(name: string): Promise<string> {
    await administer(`create database ${pg.escapeIdentifier(name)}`);
    return urlOf(name);
  }

  await restart();
  const url = await createDatabase("test");
  const stop = (): Promise<void> => server.stop("SIGINT");
  return { port, user, password, url, createDatabase, restart, stop, close: () => server.close("SIGQUIT") };
}
