/** Reads a server's URL. No message here repeats it, because it may hold a password. */
import { readFileSync } from "node:fs";
import { checkServerIdentity, type ConnectionOptions } from "node:tls";
import { Failure, messageOf } from "../../failure.js";
import type { SqlOptions } from "./back-end.js";

const DEFAULT_POOL_SIZE = 10;

/** How long a server may take to accept a connection. */
export const CONNECT_MILLISECONDS = 30_000;

/** Where a server is, and how to log in. */
export interface Address {
  readonly host: string;
  readonly port: number;
  readonly database: string | undefined;
  readonly user: string | undefined;
  readonly password: string | undefined;
  readonly poolSize: number;
  /** The server's name and place, with no secret. */
  readonly target: string;
  /** The URL's options, by their names in lower case with no `-` or `_`. */
  readonly options: ReadonlyMap<string, string>;
}

const plain = (name: string): string => name.toLowerCase().replace(/[-_]/g, "");

/** The options that `tlsOf` reads. */
export const TLS_OPTIONS = ["sslmode", "ssl", "sslrootcert", "ssl-ca", "sslcert", "sslkey"];

/** Refuses an option that is not known: a misspelt one could leave a connection unencrypted. */
function urlOptions(query: string, known: readonly string[]): Map<string, string> {
  const options = new Map<string, string>();
  for (const [name, value] of new URLSearchParams(query)) {
    if (!known.map(plain).includes(plain(name))) {
      throw new Failure("broken", `the database URL has the option ${name}, which is not one of ${known.join(", ")}`);
    }
    options.set(plain(name), value);
  }
  return options;
}

/** Splits a URL. `known` are the options that it may have. */
export function addressOf(
  settings: SqlOptions,
  server: string,
  defaultPort: number,
  known: readonly string[],
): Address {
  const poolSize = settings.pool ?? DEFAULT_POOL_SIZE;
  if (poolSize < 1) throw new Failure("broken", `pool is ${poolSize}, which is below 1`);
  const unreadable = new Failure(
    "broken",
    `the ${server} URL is not valid; characters such as # / ? @ % in a password must be percent-encoded`,
  );
  const url = URL.canParse(settings.url) ? new URL(settings.url) : undefined;
  if (url === undefined || url.hash !== "" || url.pathname.includes("@")) throw unreadable;
  if (/^\?[^=]*@/.test(url.search)) throw unreadable;
  function decoded(part: string): string | undefined {
    try {
      return decodeURIComponent(part) || undefined;
    } catch {
      throw unreadable;
    }
  }
  const options = urlOptions(url.search, known);
  const host = options.get("host") ?? decoded(url.hostname.replace(/^\[|\]$/g, "")) ?? "localhost";
  const port = url.port === "" ? defaultPort : Number(url.port);
  const database = decoded(url.pathname.slice(1));
  return {
    host,
    port,
    database,
    user: settings.user ?? decoded(url.username),
    password: settings.password ?? decoded(url.password),
    poolSize,
    target: `${server} at ${host}:${port}/${database ?? ""}`,
    options,
  };
}

function fileOf(path: string | undefined): Buffer | undefined {
  try {
    return path === undefined ? undefined : readFileSync(path);
  } catch (thrown) {
    throw new Failure("broken", `cannot read a TLS file of the database URL: ${messageOf(thrown)}`);
  }
}

/** The TLS settings of a URL: false if it turns TLS off, undefined if it says nothing. Only `no-verify` trusts any server. */
export function tlsOf({ options, host }: Address): ConnectionOptions | false | undefined {
  const ca = fileOf(options.get("sslrootcert") ?? options.get("sslca"));
  const files = { ca, cert: fileOf(options.get("sslcert")), key: fileOf(options.get("sslkey")) };
  const mode = options.get("sslmode") ?? options.get("ssl") ?? ((ca ?? files.cert) && "require");
  if (mode === undefined) return undefined;
  if (/^(disabled?|false|0)$/.test(plain(mode))) return false;
  if (plain(mode) === "noverify") return { ...files, rejectUnauthorized: false };
  if (plain(mode) === "verifyca") return { ...files, rejectUnauthorized: true, checkServerIdentity: () => undefined };
  if (!/^(required?|verifyfull|verifyidentity|true|1)$/.test(plain(mode))) {
    throw new Failure("broken", `sslmode is ${mode}; use disable, no-verify, verify-ca, require or verify-full`);
  }
  return {
    ...files,
    rejectUnauthorized: true,
    checkServerIdentity: (_name, certificate) => checkServerIdentity(host, certificate),
  };
}
