/** `state` and `set`. */
import { Failure } from "../failure.js";
import type { Execution } from "../process/execution.js";
import type { Dependency } from "../process/process.js";
import type { Run } from "../process/run.js";
import type { Sink } from "../process/sinks.js";
import { storeOf } from "../store/store.js";
import { packValue, unpackValue } from "../values/codec.js";
import { saveOnCommit } from "./saving.js";

/** The last value set. A fork that has none shows that of the attempt around it. */
class Latest<T> implements Sink<T> {
  private own: { value: T } | undefined;

  constructor(private readonly outer: () => T) {}

  get value(): T {
    return this.own === undefined ? this.outer() : this.own.value;
  }

  get isSet(): boolean {
    return this.own !== undefined;
  }

  push(value: T): void {
    this.own = { value };
  }

  fork(): Latest<T> {
    return new Latest(() => this.value);
  }

  merge(fork: Latest<T>): void {
    this.own = fork.own ?? this.own;
    fork.clear();
  }

  clear(): void {
    this.own = undefined;
  }
}

/** A value that is kept from one successful run to the next. */
export class State<T> implements Dependency {
  private readonly key: string;

  /** The dependency of a process that sets it. Such runs take turns, so that none loses another's update. */
  readonly forUpdate: Dependency = {
    prepare: async (execution) => {
      const turns = execution.pool.resource(this, () => ({ last: Promise.resolve(), close: () => undefined }));
      const before = turns.last;
      turns.last = new Promise((resolve) => execution.onEnd(() => resolve()));
      await before;
      await this.prepare(execution);
    },
  };

  constructor(
    file: string,
    private readonly name: string,
    private readonly type: string,
    private readonly initial: T,
  ) {
    this.key = `${file}#${name}`;
  }

  async prepare(execution: Execution): Promise<void> {
    const { key, type } = this;
    const [stored] = await storeOf(execution.pool).query<{ type: string; value: string }>(
      "select type, value from flowc_state where name = ?",
      [key],
    );
    if (stored !== undefined && stored.type !== type) {
      throw new Failure(
        "broken",
        `the state ${this.name} was saved as ${stored.type} and is now declared as ${type}; give it a new name to start afresh`,
      );
    }
    const loaded = stored === undefined ? this.initial : (unpackValue(JSON.parse(stored.value)[0]) as T);
    const { sink } = execution.local(this, () => ({ sink: new Latest(() => loaded) }));
    saveOnCommit(execution, () => {
      if (!sink.isSet) return [];
      const sql =
        "insert into flowc_state values (?, ?, ?) on conflict (name) do update set value = excluded.value where flowc_state.value = ?";
      return [
        { sql, values: [key, type, JSON.stringify([packValue(sink.value)]), stored?.value ?? ""], required: true },
      ];
    });
  }

  get(run: Run<unknown>): T {
    return this.latest(run).value;
  }

  set(run: Run<unknown>, value: T): void {
    this.latest(run).push(value);
  }

  private latest(run: Run<unknown>): Latest<T> {
    return run.sinkFor(run.execution.local(this, () => ({ sink: new Latest(() => this.initial) }))) as Latest<T>;
  }
}

/** Describes a `state` declaration. It is stored under its file and its name. */
export function defineState<T>(file: string, name: string, type: string, initial: T): State<T> {
  return new State(file, name, type, initial);
}
