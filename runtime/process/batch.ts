import { asFailure, Failure } from "../failure.js";

/** Sends many requests at once, and gives each its own reply or failure, in order. A throw fails them all. */
export interface BatchSender<Request, Reply> {
  /** How many requests are worth collecting. */
  readonly size: number;
  send(requests: Request[]): Promise<(Reply | Failure)[]>;
}

interface Waiter {
  resolve(reply: unknown): void;
  reject(failure: Failure): void;
}

/** Collects the calls that many documents make at one write step. */
export class Batch {
  private sender: BatchSender<unknown, unknown> | undefined;
  private requests: unknown[] = [];
  private waiters: Waiter[] = [];
  private arrived: (() => void) | undefined;

  /** Resolves when the next request is added, or when `ended` does. */
  arrival(ended: Promise<unknown>): Promise<void> {
    return new Promise((resolve) => {
      this.arrived = resolve;
      void ended.then(() => resolve());
    });
  }

  get length(): number {
    return this.requests.length;
  }

  get full(): boolean {
    return this.sender !== undefined && this.requests.length >= this.sender.size;
  }

  /** Adds a request, whose reply comes with the next `flush`. The first request's sender serves them all. */
  add<Request, Reply>(request: Request, sender: () => BatchSender<Request, Reply>): Promise<Reply> {
    this.sender ??= sender();
    this.requests.push(request);
    this.arrived?.();
    this.arrived = undefined;
    return new Promise<Reply>((resolve, reject) => this.waiters.push({ resolve, reject }));
  }

  /** Takes the requests so far out of the batch, and gives the function that sends them. That never rejects. */
  close(): () => Promise<void> {
    const { sender, requests, waiters } = this;
    this.sender = undefined;
    this.requests = [];
    this.waiters = [];
    return async () => {
      if (sender === undefined) return;
      const replies = await sender
        .send(requests)
        .catch((thrown) => Array<Failure>(requests.length).fill(asFailure(thrown)));
      waiters.forEach((waiter, index) => {
        const reply = replies[index];
        if (reply instanceof Failure) waiter.reject(reply);
        else waiter.resolve(reply);
      });
    };
  }

  /** Sends the requests so far. */
  flush(): Promise<void> {
    return this.close()();
  }
}
