// A stand-in for a background check agency on loopback. Every driver passes, after a while.
import { once } from "node:events";
import { createServer } from "node:http";

/** Starts it on a free port. `checks` has the id of each check that it was asked for, and each takes `seconds`. */
export async function startAgency({ seconds }) {
  const checks = [];
  const server = createServer((request, response) => {
    const id = /^\/checks\/(\w+)$/.exec(request.resume().url)?.[1];
    if (request.method !== "PUT" || id === undefined) return void response.writeHead(404).end();
    checks.push(id);
    const timer = setTimeout(() => response.writeHead(200, { "content-type": "application/json" }).end('{"result":"passed"}'), seconds * 1000);
    response.on("close", () => clearTimeout(timer));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    checks,
    url: `http://127.0.0.1:${server.address().port}`,
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}
