/** What starting PostgreSQL and MariaDB have in common. */
import { type ChildProcess, execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { waitUntil } from "./ports.js";

/** A database server that a test has started for itself. */
export interface DatabaseServer {
  readonly port: number;
  readonly user: string;
  readonly password: string;
  /** The address of an empty database, with the login. */
  readonly url: string;
  /** Makes another empty database, and gives its address. */
  createDatabase(name: string): Promise<string>;
  /** Stops the server and keeps its data. */
  stop(): Promise<void>;
  /** Starts it again on the same port, stopping it first if it runs. */
  restart(): Promise<void>;
  /** Stops it and removes its data. */
  close(): Promise<void>;
}

/** A server's process and its temporary folder. Database servers refuse to run as root, so root lends them an account. */
export class ServerProcess {
  readonly folder: string;
  private readonly options: { cwd: string; uid?: number; gid?: number };
  private child: ChildProcess | undefined;

  constructor(private readonly account: string) {
    this.folder = mkdtempSync(join(tmpdir(), `flowc-${account}-`));
    const id = (flag: string): number => Number(execFileSync("id", [flag, account]));
    this.options = { cwd: this.folder, ...(process.getuid?.() === 0 && { uid: id("-u"), gid: id("-g") }) };
    if (this.options.uid !== undefined) chownSync(this.folder, this.options.uid, this.options.gid!);
  }

  /** Runs a program to its end, under the server's account. */
  async run(program: string, args: string[]): Promise<void> {
    await promisify(execFile)(program, args, this.options);
  }

  /** Starts the server, and waits until `probe` neither fails nor answers `false`. */
  async start(program: string, args: string[], probe: () => Promise<unknown>): Promise<void> {
    const child = (this.child = spawn(program, args, { ...this.options, stdio: ["ignore", "ignore", "pipe"] }));
    const kill = (): boolean => child.kill("SIGQUIT");
    let log = "";
    let ended = false;
    child.stderr.on("data", (chunk) => (log = (log + chunk).slice(-4000)));
    child.on("error", (error) => (log += error.message));
    child.on("close", () => {
      ended = true;
      process.off("exit", kill);
    });
    process.on("exit", kill);
    await waitUntil(program, () => ended || probe().then((answer) => answer !== false));
    if (ended) throw new Error(`the ${this.account} server did not start: ${log}`);
  }

  async stop(signal: NodeJS.Signals): Promise<void> {
    const { child } = this;
    this.child = undefined;
    if (child?.kill(signal)) await once(child, "exit");
  }

  /** Stops the server and removes its folder. */
  async close(signal: NodeJS.Signals): Promise<void> {
    await this.stop(signal);
    rmSync(this.folder, { recursive: true, force: true });
  }
}
