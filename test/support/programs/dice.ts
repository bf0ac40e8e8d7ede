/** Seeded choices, so that a program is known by one number. */
export class Dice {
  constructor(private state: number) {
    this.state = Math.imul(state ^ 0x5bd1e995, 0x2c1b3c6d);
  }

  /** A whole number from 0 up to but not including `count`. */
  below(count: number) {
    this.state = (this.state + 0x9e3779b9) | 0;
    let mixed = Math.imul(this.state ^ (this.state >>> 16), 0x85ebca6b);
    mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return ((mixed ^ (mixed >>> 16)) >>> 0) % count;
  }

  oneIn(count: number) {
    return this.below(count) === 0;
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)];
  }

  several<T>(least: number, most: number, make: (index: number) => T): T[] {
    return Array.from({ length: least + this.below(most - least + 1) }, (_, index) => make(index));
  }

  shuffled<T>(items: readonly T[]): T[] {
    const rest = [...items];
    return items.map(() => rest.splice(this.below(rest.length), 1)[0]);
  }

  /** What one of the ways gives. A way that does not apply is `false`, or gives `undefined`. */
  either<T>(...ways: (false | (() => T | undefined))[]): T {
    const left = ways.filter((way) => way !== false);
    while (left.length > 0) {
      const made = left.splice(this.below(left.length), 1)[0]();
      if (made !== undefined) return made;
    }
    return undefined as T;
  }
}
