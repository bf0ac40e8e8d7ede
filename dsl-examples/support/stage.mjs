// A scratch copy of an example, in which the built command line is run as a user would run it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const examplesFolder = fileURLToPath(new URL("..", import.meta.url));
const cli = join(examplesFolder, "../dist/cli.js");

/** Nothing else is handed down, so that a `DB_URL` in the shell cannot lead a demonstration to a real database. */
const INHERITED = ["PATH", "HOME", "USERPROFILE", "SystemRoot", "TMPDIR", "TEMP", "TZ"];
/** What running an example by hand leaves in its folder. */
const LEFTOVERS = ["out", ".flowc"];

const quoted = (word) => (/^[\w./:=@-]+$/.test(word) ? word : `'${word}'`);
const assignments = (env) => Object.entries(env).map(([name, value]) => `${name}=${quoted(value)}`);
const indented = (text) => text.trimEnd().replace(/^/gm, "  ");

export class Stage {
  /** The variables that every command gets. */
  env = {};
  #children = new Set();
  #print;

  /** Replaces `folder` with a copy of the example. `print` is told of each command and its output. */
  constructor(name, folder, print = () => undefined) {
    this.folder = folder;
    this.#print = print;
    rmSync(folder, { recursive: true, force: true });
    cpSync(join(examplesFolder, name), folder, { recursive: true, filter: (path) => !LEFTOVERS.includes(basename(path)) });
  }

  path(...parts) {
    return join(this.folder, ...parts);
  }

  read(...parts) {
    return readFileSync(this.path(...parts), "utf8");
  }

  /** Tells what comes next. */
  say(text) {
    this.#print(`\n# ${text}`);
  }

  show(text) {
    if (text !== "") this.#print(indented(text));
  }

  /** Runs flowc to its end, and throws unless it exits with `status`. */
  async flowc(args, { env = {}, status = 0, quiet = false } = {}) {
    const { output, ended } = this.#start(args, env, quiet);
    const code = await ended;
    if (code !== status) throw new Error(`flowc ${args.join(" ")} exited with ${code}:\n${output.stderr}`);
    if (!quiet) this.show(output.stderr + output.stdout);
    return output;
  }

  /** Runs a process, with its parameters given as a record. */
  run(file, name, parameters = {}, options = {}) {
    const flags = Object.entries(parameters).flatMap(([key, value]) => ["--param", `${key}=${value}`]);
    return this.flowc(["run", file, name, ...flags], options);
  }

  /** What a command prints with `--json`. */
  async json(args) {
    return JSON.parse((await this.flowc([...args, "--json"], { quiet: true })).stdout);
  }

  /** Starts `flowc serve` on a free port, and gives it once it is serving. */
  async serve(files, env = {}) {
    const { child, output, ended } = this.#start(["serve", ...files, "--port", "0"], env);
    const log = () => output.stderr.split("\n").slice(0, -1).filter((line) => line.startsWith("{")).map((line) => JSON.parse(line));
    const find = (pattern) => log().filter(({ msg }) => pattern.test(msg));
    const logged = (pattern, times = 1) =>
      until(
        () => {
          if (find(pattern).length >= times) return find(pattern);
          if (!this.#children.has(child)) throw new Error(`flowc serve has ended:\n${output.stderr}`);
        },
        () => `${pattern} in this log:\n${output.stderr}`,
      );
    const [{ msg }] = await logged(/^serving on /);
    return {
      url: /http:[^;]+/.exec(msg)[0],
      log,
      /** Waits until so many entries of the log match, and gives them. */
      logged,
      /** Stops it, shows what its processes have logged, and gives its exit status. */
      stop: async (signal = "SIGTERM") => {
        child.kill(signal);
        const code = await ended;
        this.show(log().map(({ level, process, msg }) => `${level}: ${process ? `${process}: ` : ""}${msg}`).join("\n"));
        return code;
      },
    };
  }

  /** Ends whatever is still running. */
  async close() {
    await Promise.all([...this.#children].filter((child) => child.kill("SIGKILL")).map((child) => once(child, "close")));
  }

  #start(args, env, quiet = false) {
    if (!quiet) this.#print(["$", ...assignments(env), "flowc", ...args.map(quoted)].join(" "));
    const inherited = Object.fromEntries(INHERITED.map((name) => [name, process.env[name]]));
    const child = spawn(process.execPath, [cli, ...args], {
      cwd: this.folder,
      env: { ...inherited, FLOWC_HOME: this.path(".flowc"), ...this.env, ...env },
      stdio: ["ignore", "pipe", "pipe"],
    });
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"]) child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
    this.#children.add(child);
    const ended = once(child, "close").then(([code]) => {
      this.#children.delete(child);
      return code;
    });
    return { child, output, ended };
  }
}

/** Asks until there is an answer, and gives it. `what` names it if none comes in five minutes. */
export async function until(ask, what = () => String(ask)) {
  for (const deadline = Date.now() + 300_000; Date.now() < deadline; await setTimeout(50)) {
    const answer = await ask();
    if (answer) return answer;
  }
  throw new Error(`gave up waiting for ${what()}`);
}

/** Variables as a line for the shell. */
export const exportLine = (env) => ["export", ...assignments(env)].join(" ");
