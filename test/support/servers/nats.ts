import { ServerProcess } from "./database-server.js";
import { freePort, isListening, LOOPBACK } from "./ports.js";

/** Starts NATS with JetStream on a free loopback port. `restart` keeps its data. */
export async function startNats() {
  const server = new ServerProcess("nobody");
  const port = await freePort();
  const [user, password] = ["flowc", "nats-test-secret"];
  const args = ["-a", LOOPBACK, "-p", String(port), "-js", "-sd", server.folder, "--user", user, "--pass", password];

  async function restart() {
    await server.stop("SIGINT");
    await server.start("nats-server", args, () => isListening(port));
  }

  await restart();
  const url = `nats://${user}:${password}@${LOOPBACK}:${port}`;
  return {
    port,
    user,
    password,
    url,
    restart,
    stop: () => server.stop("SIGINT"),
    close: () => server.close("SIGKILL"),
  };
}
