// node bare-nats.mjs URL STREAM: acknowledges a stream's messages, and does nothing else with them.
import { jetstreamManager } from "@nats-io/jetstream";
import { connect } from "@nats-io/transport-node";

const [servers, stream] = process.argv.slice(2);
const connection = await connect({ servers });
const manager = await jetstreamManager(connection);
let left = (await manager.streams.info(stream)).state.messages;
await manager.consumers.add(stream, { durable_name: "bare", ack_policy: "explicit", max_ack_pending: -1 });
const consumer = await manager.jetstream().consumers.get(stream, "bare");
await new Promise((resolve) => {
  const callback = (message) => (--left > 0 ? message.ack() : resolve(message.ackAck({ timeout: 600_000 })));
  void consumer.consume({ max_messages: 1000, callback });
});
await manager.consumers.delete(stream, "bare");
await connection.close();
