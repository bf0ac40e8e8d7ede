/** Bounds how much goes on at once. */
export class Slots {
  private used = 0;
  private readonly waiters: (() => void)[] = [];

  constructor(private readonly size: number) {}

  /** Resolves when there is room, taking none. */
  vacancy(): Promise<void> {
    return this.used < this.size ? Promise.resolve() : new Promise((resolve) => this.waiters.push(resolve));
  }

  /** Does some work in a slot, in order of asking. */
  within<T>(work: () => Promise<T>): Promise<T> {
    if (this.used < this.size) return this.during(1, work());
    return new Promise((resolve) => this.waiters.push(() => resolve(this.during(1, work()))));
  }

  /** Counts work that has begun, whether or not there is room for it. */
  during<T>(weight: number, work: Promise<T>): Promise<T> {
    this.used += weight;
    return work.finally(() => {
      this.used -= weight;
      while (this.used < this.size && this.waiters.length > 0) this.waiters.shift()!();
    });
  }
}
