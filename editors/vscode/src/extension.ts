/** Starts flowc's language server, in a trusted workspace only: it may be the project's own code. */
import { commands, type ExtensionContext, window, workspace } from "vscode";
import { LanguageClient, TransportKind } from "vscode-languageclient/node";
import { projectFlowc } from "./project-flowc.js";

let client: LanguageClient | undefined;

/** Starts and stops take turns, so that there is never a second server. */
let turn = Promise.resolve();

async function stop(): Promise<void> {
  const running = client;
  client = undefined;
  if (running?.isRunning()) await running.dispose();
}

async function start(context: ExtensionContext): Promise<void> {
  await stop();
  if (!workspace.isTrusted) return;
  const folders = (workspace.workspaceFolders ?? []).filter(({ uri }) => uri.scheme === "file");
  const own = projectFlowc(folders.map(({ uri }) => uri.fsPath));
  const module = context.asAbsolutePath("dist/server.cjs");
  client = new LanguageClient(
    "flowc",
    "flowc",
    { module, args: own === undefined ? [] : [own], transport: TransportKind.stdio },
    { documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language: "flowc" })) },
  );
  client.info(`Starting ${own ?? module}`);
  await client.start();
}

export function activate(context: ExtensionContext): Promise<void> {
  const restart = (): Promise<void> =>
    (turn = turn
      .then(() => start(context))
      .catch(
        (thrown: Error) => void window.showErrorMessage(`flowc's language server did not start: ${thrown.message}`),
      ));
  context.subscriptions.push(
    commands.registerCommand("flowc.restart", restart),
    workspace.onDidGrantWorkspaceTrust(restart),
  );
  return restart();
}

export const deactivate = (): Promise<void> => turn.then(stop);
