/** RabbitMQ with its AMQP 1.0 plugin, as a peer that somebody else wrote. */
import { on } from "node:events";
import { writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { ServerProcess } from "./database-server.js";
import { freePort, isListening, LOOPBACK } from "./ports.js";

const [user, password] = ["flowc", "rabbit-test-secret"];

const short = (text: string) => Buffer.concat([Buffer.of(Buffer.byteLength(text)), Buffer.from(text)]);
const zeros = (count: number) => Buffer.alloc(count);

function method(channel: number, kind: number, id: number, ...fields: Buffer[]) {
  const payload = Buffer.concat([Buffer.of(0, kind, 0, id), ...fields]);
  const head = Buffer.of(1, 0, channel, 0, 0, 0, 0);
  head.writeUInt32BE(payload.length, 3);
  return Buffer.concat([head, payload, Buffer.of(0xce)]);
}

/** Makes a durable queue if it is missing, and gives how many messages are ready in it. Only AMQP 0-9-1 can do either. */
async function declareQueue(port: number, name: string): Promise<number> {
  const socket = connect(port, LOOPBACK);
  const replies = on(socket, "data", { close: ["close"] });
  const steps = [
    Buffer.from("AMQP\0\0\x09\x01"),
    method(0, 10, 11, zeros(4), short("PLAIN"), zeros(3), short(`\0${user}\0${password}`), short("en_US")),
    Buffer.concat([method(0, 10, 31, Buffer.of(0, 9, 0, 1), zeros(4)), method(0, 10, 40, short("/"), zeros(2))]),
    method(1, 20, 10, zeros(1)),
    method(1, 50, 10, zeros(2), short(name), Buffer.of(2), zeros(4)),
  ];
  try {
    let reply = zeros(0);
    for (const step of steps) {
      socket.write(step);
      for (reply = zeros(0); reply.length < 7 || reply.length < reply.readUInt32BE(3) + 8;)
        reply = Buffer.concat([reply, (await replies.next()).value[0]]);
    }
    if (reply[8] !== 50) throw new Error(`RabbitMQ refused the queue: ${reply.toString()}`);
    return reply.readUInt32BE(12 + reply[11]);
  } finally {
    socket.destroy();
  }
}

/** Starts RabbitMQ, and a port mapper of its own, on free loopback ports. */
export async function startRabbitMq() {
  const [mapper, server] = [new ServerProcess("rabbitmq"), new ServerProcess("rabbitmq")];
  const [port, mapperPort, nodePort] = await Promise.all([freePort(), freePort(), freePort()]);
  const at = (name: string) => join(server.folder, name);
  const settings = {
    "listeners.tcp.1": `${LOOPBACK}:${port}`,
    "distribution.listener.interface": LOOPBACK,
    default_user: user,
    default_pass: password,
  };
  writeFileSync(
    at("rabbitmq.conf"),
    Object.entries(settings)
      .map(([name, value]) => `${name} = ${value}\n`)
      .join(""),
  );
  writeFileSync(at("plugins"), "[rabbitmq_amqp1_0].");
  const env = Object.entries({
    HOME: server.folder,
    ERL_EPMD_ADDRESS: LOOPBACK,
    ERL_EPMD_PORT: mapperPort,
    RABBITMQ_NODENAME: "test@localhost",
    RABBITMQ_DIST_PORT: nodePort,
    RABBITMQ_CONFIG_FILE: at("rabbitmq.conf"),
    RABBITMQ_ENABLED_PLUGINS_FILE: at("plugins"),
    RABBITMQ_MNESIA_BASE: at("data"),
    RABBITMQ_LOG_BASE: at("log"),
    RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS: "+sbwt none +sbwtdcpu none +sbwtdio none",
  }).map(([name, value]) => `${name}=${value}`);
  await mapper.start("env", [...env, "epmd"], () => isListening(mapperPort));
  await server.start("env", [...env, "/usr/lib/rabbitmq/bin/rabbitmq-server"], () => declareQueue(port, "probe"));
  return {
    port,
    user,
    password,
    declareQueue: (name: string) => declareQueue(port, name),
    async close() {
      await server.close("SIGTERM");
      await mapper.close("SIGKILL");
    },
  };
}
