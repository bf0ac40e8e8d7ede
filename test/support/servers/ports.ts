/** Finding a port for a test's own server, and waiting for that server. */
import { type AddressInfo, connect, createServer } from "node:net";
import { setTimeout } from "node:timers/promises";

export const LOOPBACK = "127.0.0.1";

/** A loopback port that nothing listens on. */
export function freePort(): Promise<number> {
  return new Promise((resolve, reject) => {
    const server = createServer().once("error", reject);
    server.listen(0, LOOPBACK, () => {
      const { port } = server.address() as AddressInfo;
      server.close(() => resolve(port));
    });
  });
}

/** Asks until the answer is true. A throw counts as "not yet", and is shown if the time runs out. */
export async function waitUntil(what: string, ready: () => unknown, patience = 120_000): Promise<void> {
  const deadline = Date.now() + patience;
  for (;;) {
    let cause: unknown;
    try {
      if (await ready()) return;
    } catch (thrown) {
      cause = thrown;
    }
    if (Date.now() > deadline) throw new Error(`gave up waiting for ${what}`, { cause });
    await setTimeout(25);
  }
}

/** Whether a loopback port takes connections. */
export function isListening(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect(port, LOOPBACK);
    socket.once("error", () => resolve(false));
    socket.once("connect", () => {
      socket.destroy();
      resolve(true);
    });
  });
}

/** Waits until a loopback port takes connections. */
export function waitForPort(port: number): Promise<void> {
  return waitUntil(`port ${port}`, () => isListening(port));
}
