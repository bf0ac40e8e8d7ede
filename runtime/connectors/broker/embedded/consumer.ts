/** Takes messages from the embedded broker. An exclusive consumer only reads; one that shares marks what it takes. */
import type { Consumer, Queued } from "../back-end.js";
import type { BrokerFile } from "./file.js";
import { positionsOf, readMessages, removeMessages } from "./messages.js";
import { isAlive, lockConsumer } from "./presence.js";

/** Other programs' messages are looked for this often: soon after the last one, and when all is quiet. */
const LOOK_MILLISECONDS = { first: 1, longest: 25 };
const SWEEP_MILLISECONDS = 500;

type ConsumerRow = [id: number, exclusive: number];

const consumersOf = (file: BrokerFile, queue: number): ConsumerRow[] =>
  file.rows<ConsumerRow>("select id, exclusive from consumers where queue = ?", queue);

function dismiss(file: BrokerFile, queue: number, consumer: number): void {
  file.run("update messages set holder = 0 where queue = ? and holder = ?", [queue, consumer]);
  file.run("delete from consumers where id = ?", [consumer]);
}

/** Puts back the messages of a queue's dead consumers. */
async function sweep(file: BrokerFile, queue: number): Promise<void> {
  const dead = file.guarded(() => consumersOf(file, queue).filter(([id]) => !isAlive(file.path, id)));
  if (dead.length > 0) await file.write(() => dead.forEach(([id]) => dismiss(file, queue, id)), false);
}

class EmbeddedConsumer implements Consumer {
  private position = 0;
  private sweptAt = Date.now();

  constructor(
    private readonly file: BrokerFile,
    private readonly queue: number,
    private readonly exclusive: boolean,
    private readonly id: number,
    private readonly unlock: () => void,
  ) {}

  async take(limit: number, signal?: AbortSignal): Promise<Queued[]> {
    for (let wait = LOOK_MILLISECONDS.first; ; wait = Math.min(wait + 1, LOOK_MILLISECONDS.longest)) {
      const messages = this.exclusive ? this.read(limit) : await this.claim(limit);
      if (messages.length > 0 || signal === undefined) return messages;
      await this.file.change(wait);
      if (signal.aborted) return [];
    }
  }

  acknowledge(messages: readonly Queued[]): Promise<void> {
    return removeMessages(this.file, messages);
  }

  acknowledgeThrough(position: number): Promise<void> {
    const sql = "delete from messages where queue = ? and holder = 0 and position <= ?";
    return this.file.write(() => this.file.run(sql, [this.queue, position]));
  }

  saveFailures({ position, failures }: Queued): Promise<void> {
    const sql = "update messages set failures = ? where position = ?";
    return this.file.write(() => this.file.run(sql, [failures, position]), false);
  }

  async close(): Promise<void> {
    // If this cannot be written, the next consumer finds the lock gone and does it.
    await this.file.write(() => dismiss(this.file, this.queue, this.id), false).catch(() => undefined);
    this.unlock();
  }

  private read(limit: number): Queued[] {
    const messages = readMessages(this.file, "free", this.queue, this.position, limit);
    this.position = messages.at(-1)?.position ?? this.position;
    return messages;
  }

  private async claim(limit: number): Promise<Queued[]> {
    const { file, queue, id } = this;
    if (Date.now() - this.sweptAt > SWEEP_MILLISECONDS) {
      this.sweptAt = Date.now();
      await sweep(file, queue);
    }
    if (file.rows("select 1 from messages where queue = ? and holder = 0 limit 1", queue).length === 0) return [];
    return file.write(() => {
      const messages = readMessages(file, "free", queue, 0, limit);
      const sql = "update messages set holder = ? where position in (select value from json_each(?))";
      file.run(sql, [id, positionsOf(messages)]);
      return messages;
    }, false);
  }
}

/** Starts a consumer, unless it would have to share a queue with an exclusive one. */
export async function startConsumer(
  file: BrokerFile,
  queue: number,
  exclusive: boolean,
): Promise<Consumer | undefined> {
  const isTaken = (): boolean => consumersOf(file, queue).some(([, isExclusive]) => exclusive || isExclusive);
  await sweep(file, queue);
  if (isTaken()) return undefined;
  let unlock: (() => void) | undefined;
  function enrol(): Consumer | undefined {
    // The work of a commit that has failed is done again.
    unlock?.();
    unlock = undefined;
    if (isTaken()) return undefined;
    const sql = "insert into consumers (queue, exclusive) values (?, ?) returning id";
    const [[id]] = file.rows<[number]>(sql, queue, Number(exclusive));
    unlock = lockConsumer(file.path, id);
    return unlock && new EmbeddedConsumer(file, queue, exclusive, id, unlock);
  }
  return file.write(enrol, false).catch((failure) => {
    unlock?.();
    throw failure;
  });
}
