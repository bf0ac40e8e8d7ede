import { fileURLToPath } from "node:url";
import { Failure } from "../../failure.js";
import type { OpenContext, Session } from "../connector.js";
import { FolderStore } from "./folder.js";
import type { FilesOptions } from "./settings.js";
import type { Store } from "./store.js";

/** An open `files` connection. */
export interface FilesSession extends Session {
  readonly store: Store;
  /** The version of each file that a watcher has handed to a run. */
  readonly inHand: Map<string, string>;
}

/** A URL's scheme in lower case, or `undefined` for a path. */
export function schemeOf(url: string): string | undefined {
  return /^([a-z][a-z\d+.-]+):\/\//i.exec(url)?.[1].toLowerCase();
}

async function openStore(options: FilesOptions, context: OpenContext): Promise<Store> {
  const { url } = options;
  const scheme = schemeOf(url);
  if (scheme === "file") return new FolderStore(fileURLToPath(url));
  if (scheme === undefined && url !== "") return new FolderStore(url);
  const problem = url === "" ? "an empty URL" : `a URL that starts with ${scheme}://`;
  throw new Failure("broken", `the connection ${context.name} has ${problem}; files takes a folder, s3:// or sftp://`);
}

/** Opens the back end that a URL names. */
export async function openFiles(options: FilesOptions, context: OpenContext): Promise<FilesSession> {
  const store = await openStore(options, context);
  return { store, inHand: new Map(), target: store.target, check: () => store.check(), close: () => store.close() };
}
