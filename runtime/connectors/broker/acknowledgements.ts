import type { Consumer } from "./back-end.js";

/** How many finished batches may be unacknowledged before work waits. They are what a crash would repeat. */
const MOST_BEHIND = 4;

/** Acknowledges an exclusive consumer's batches while the next ones run. Those that end during one acknowledgement share the next. */
export class Acknowledgements {
  /** The last position of each batch that is not acknowledged yet. */
  private readonly owed: number[] = [];
  private underway: Promise<void> | undefined;
  private hasFailed = false;

  constructor(private readonly consumer: Pick<Consumer, "acknowledgeThrough">) {}

  /** Takes a finished batch. It waits only if too many are owed, and rejects once an acknowledgement has failed. */
  async through(position: number): Promise<void> {
    this.owed.push(position);
    if (this.underway === undefined) this.send();
    if (this.hasFailed || this.owed.length >= MOST_BEHIND) await this.underway;
  }

  /** Resolves when none is owed. */
  async settled(): Promise<void> {
    while (this.underway !== undefined) await this.underway;
  }

  private send(): void {
    const count = this.owed.length;
    this.underway = this.consumer.acknowledgeThrough(this.owed[count - 1]).then(() => {
      this.owed.splice(0, count);
      this.underway = undefined;
      if (this.owed.length > 0) this.send();
    });
    this.underway.catch(() => (this.hasFailed = true));
  }
}
