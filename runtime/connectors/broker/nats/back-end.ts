/** NATS JetStream: a work-queue stream for each queue. */
import { Failure } from "../../../failure.js";
import type { OpenContext } from "../../connector.js";
import { type BackEnd, type Browser, type Outgoing, type Queued, type Sent, TAKE_BYTES } from "../back-end.js";
import type { BrokerOptions } from "../settings.js";
import { startConsumer } from "./consumer.js";
import { CODES, connectTo, headersOf, natsFailure, placeOf, queuedOf, type Server, tolerating } from "./server.js";
import { Subscriptions } from "./subscriptions.js";

/** Room for a dead letter's error, so that a message that was accepted can always be set aside. */
const RESERVED_BYTES = 16 * 1024;

function browserOf({ manager: { streams } }: Server, queue: string, after: number): Browser {
  const { stream, subject } = placeOf(queue);
  return {
    async next(limit) {
      const messages: Queued[] = [];
      for (let bytes = 0; messages.length < limit && bytes < TAKE_BYTES;) {
        const request = { seq: after + 1, next_by_subj: subject };
        const stored = await streams.getMessage(stream, request).catch(tolerating(CODES.noMessage));
        if (stored == null) break;
        messages.push(queuedOf((after = stored.seq), stored.header, stored.data));
        bytes += stored.data.length;
      }
      return messages;
    },
    async remove(messages) {
      const gone = tolerating(CODES.notDeleted, CODES.noSequence, CODES.noMessage);
      await Promise.all(messages.map(({ position }) => streams.deleteMessage(stream, position, false).catch(gone)));
    },
    close: async () => undefined,
  };
}

/** Opens a NATS server. */
export async function openNats(url: string, options: BrokerOptions, context: OpenContext): Promise<BackEnd> {
  const server = await connectTo(url, options, context);
  const { target, connection, manager } = server;
  const client = manager.jetstream();
  const subscriptions = new Subscriptions(server);
  /** The subject of each queue that is known to be there. */
  const subjects = new Map<string, string>();
  const sorted = <T>(work: Promise<T>): Promise<T> =>
    work.catch((thrown) => Promise.reject(natsFailure(thrown, target)));

  async function make(queue: string): Promise<void> {
    const { stream, subject } = placeOf(queue);
    const config = {
      name: stream,
      description: JSON.stringify(queue),
      retention: "workqueue",
      storage: "file",
      discard: "new",
      num_replicas: server.replicas,
    } as const;
    if ((await manager.streams.info(stream).catch(tolerating(CODES.noStream))) === undefined)
      await manager.streams.add({ ...config, subjects: [subject] }).catch(tolerating(CODES.streamExists));
    subjects.set(queue, subject);
  }

  async function store(message: Outgoing, queues: readonly string[]): Promise<Sent> {
    const room = (connection.info?.max_payload ?? Infinity) - (message.facts.dead === undefined ? RESERVED_BYTES : 0);
    if (message.body.length > room)
      return new Failure("rejected", `${target} takes ${room} bytes in a message, and this has ${message.body.length}`);
    try {
      const publish = (queue: string) =>
        client.publish(subjects.get(queue)!, message.body, { headers: headersOf(server, message), retries: 1 });
      await Promise.all(queues.map(publish));
      return queues.length === 0 ? "unwanted" : "stored";
    } catch (thrown) {
      // The stream may have been removed, and is then made again for the next try.
      for (const queue of queues) subjects.delete(queue);
      const failure = natsFailure(thrown, target);
      if ((thrown as Error).name === "JetStreamNotEnabled") failure.kind = "unavailable";
      return Object.assign(failure, { outcomeUnknown: (thrown as Error).name === "TimeoutError" });
    }
  }

  async function send(messages: readonly Outgoing[]): Promise<Sent[]> {
    const table = messages.some(({ queue }) => queue === undefined) ? await subscriptions.read() : undefined;
    const queues = messages.map(({ queue, facts }) => (queue === undefined ? table!.route(facts.topic!) : [queue]));
    const needed = [...new Set(queues.flat())];
    while (needed.some((queue) => !subjects.has(queue)))
      await Promise.all(needed.filter((queue) => !subjects.has(queue)).map(make));
    return Promise.all(messages.map((message, index) => store(message, queues[index])));
  }

  async function queues(): ReturnType<BackEnd["queues"]> {
    const { topics } = await subscriptions.read();
    const found = [];
    for await (const { config, state } of manager.streams.list("flowc.queue.*")) {
      const name = config.description?.startsWith('"') ? String(JSON.parse(config.description)) : undefined;
      const queue = name ?? config.name.replace("flowc_queue_", "");
      found.push({ name: queue, depth: state.messages, topics: topics.get(queue) ?? [] });
    }
    return found;
  }

  return {
    target,
    check: () => sorted(manager.getAccountInfo()).then(() => undefined),
    close: async () => (context.client === undefined ? connection.close() : undefined),
    send: (messages) => sorted(send(messages)),
    declare: (queue, { topics }) => sorted(make(queue).then(() => topics && subscriptions.set(queue, topics))),
    consume: (queue, exclusive) => sorted(startConsumer(server, queue, exclusive)),
    async browse(queue, after) {
      const browser = browserOf(server, queue, after);
      return { ...browser, next: (limit) => sorted(browser.next(limit)), remove: (all) => sorted(browser.remove(all)) };
    },
    queues: () => sorted(queues()),
  };
}
