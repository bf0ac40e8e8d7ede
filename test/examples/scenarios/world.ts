/** What the scenarios run against. Each walk-through is the same for every world: only variables differ. */
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { Stage } from "../../../dsl-examples/support/stage.mjs";
import { folderWith } from "../../support/cli.js";

type Variables = Record<string, string>;

export interface World {
  /** A mail server, and the mails that it has been given. */
  mail(stage): Promise<{ env: Variables; received(): Buffer[] }>;
  /** A bucket with the example's files, all modified now, and the variables of one that is out of reach. */
  bucket(stage): Promise<{ env: Variables; unreachable: Variables }>;
  /** An empty database, the variables of a faulty way into it, and the error which that gives. */
  database(): Promise<{ env: Variables; faulty: Variables; fault: RegExp; identity: string }>;
  /** A broker with no queues. */
  broker(): Promise<Variables>;
  /** How long a slow background check takes. */
  readonly checkSeconds: number;
}

/** A scratch copy of an example, which ends with the test. */
export function stageOf(name: string, ...variables: Variables[]) {
  const stage = new Stage(name, join(folderWith(), name));
  stage.env = Object.assign({}, ...variables);
  onTestFinished(() => stage.close());
  return stage;
}

/** Something that has been started, to be closed when the test ends. */
export async function started<T extends { close(): Promise<void> }>(starting: Promise<T>): Promise<T> {
  const thing = await starting;
  onTestFinished(() => thing.close());
  return thing;
}

/** The records that a process of the example's `database.flow` gives. */
export async function rowsOf(stage, process: string) {
  const { stdout } = await stage.run("database.flow", process);
  return stdout
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

/** How many messages each queue holds. */
export async function depthsOf(stage) {
  const queues = await stage.json(["queue", "list", "--project", "."]);
  return Object.fromEntries(queues.map(({ name, depth }) => [name, depth]));
}
