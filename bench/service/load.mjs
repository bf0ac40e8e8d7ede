// A fixed number of requests to a port on loopback, over a few kept connections. It is lean, as it shares the machine.
import { deepStrictEqual } from "node:assert";
import { connect } from "node:net";
import { orderText, toInvoice } from "./orders.mjs";

const CONNECTIONS = 32;
const CHECKED_EVERY = 101;

/** Posts orders, and gives the requests a second. Every reply must be a 200, and a sample must hold the right invoice. */
export async function postOrders(port, count) {
  let sent = 0;
  const client = () =>
    new Promise((resolve, reject) => {
      const socket = connect({ port, host: "127.0.0.1", noDelay: true }).setEncoding("latin1").on("error", reject);
      let [id, reply] = [0, ""];
      function send() {
        if (sent === count) return resolve(socket.destroy());
        const body = orderText((id = ++sent));
        const head = `POST /quote HTTP/1.1\r\nhost: localhost\r\ncontent-type: application/json\r\ncontent-length: ${body.length}`;
        socket.write(`${head}\r\n\r\n${body}`);
      }
      socket.on("data", (text) => {
        reply += text;
        if (reply.length >= 12 && !reply.startsWith("HTTP/1.1 200")) return reject(new Error(reply));
        const start = reply.indexOf("\r\n\r\n") + 4;
        if (start < 4 || reply.length < start + Number(/content-length: (\d+)/i.exec(reply)[1])) return;
        if (id % CHECKED_EVERY === 0)
          deepStrictEqual(JSON.parse(reply.slice(start)), toInvoice(JSON.parse(orderText(id))));
        reply = "";
        send();
      });
      send();
    });
  const started = performance.now();
  await Promise.all(Array.from({ length: CONNECTIONS }, client));
  return count / ((performance.now() - started) / 1000);
}
