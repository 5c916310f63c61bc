import { homedir } from "node:os";
import { type ExtensionContext, workspace } from "vscode";
import { LanguageClient, State } from "vscode-languageclient/node";

const name = "invcheck";

let client: LanguageClient | undefined;
/** Starts and stops wait for each other, so that two quick changes of a setting leave one server. */
let turns: Promise<void> = Promise.resolve();

export function activate(context: ExtensionContext): Promise<void> {
  context.subscriptions.push(
    workspace.onDidChangeConfiguration((change) => change.affectsConfiguration(name) && inTurn(restart)),
  );
  return inTurn(restart);
}

export function deactivate(): Promise<void> {
  return inTurn(stop);
}

function inTurn(step: () => Promise<void>): Promise<void> {
  // The client shows its own failures, and a later setting may put them right.
  turns = turns.then(step).catch(() => undefined);
  return turns;
}

async function stop(): Promise<void> {
  if (client?.state === State.Running) {
    await client.dispose();
  }
}

async function restart(): Promise<void> {
  await stop();
  const settings = workspace.getConfiguration(name);
  const server = {
    command: settings.get("path", name),
    args: ["server", "--severity", settings.get("severity", "warning")],
    // Windows looks for a program in the working directory first, so that must not be the workspace.
    options: { cwd: homedir() },
  };
  // Files such as hosts and group_vars/all are plain text to VS Code, so the server is given all and chooses.
  client = new LanguageClient(name, name, server, { documentSelector: [{ scheme: "file" }] });
  await client.start();
}
