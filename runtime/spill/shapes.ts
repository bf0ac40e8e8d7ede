import { hasOwnOrder } from "../values/key-order.js";

/** The keys of `json` objects may all differ, and are then written out each time. */
const MOST_SHAPES = 4096;

/** The keys that a record starts with. */
interface Shape {
  readonly number: number;
  readonly key: string;
  readonly before: Shape | undefined;
  readonly longer: Map<string, Shape>;
  /** The last of `longer` that was asked for. */
  likely: Shape | undefined;
  blank: Record<string, unknown> | undefined;
}

/** Numbers the lists of keys that records have, so that a record can be written as its number and its values. */
export class Shapes {
  private readonly all: Shape[] = [];
  private readonly empty = this.add("", undefined);

  /** A record's shape, unless there are too many, or JavaScript might not keep its keys as they were given. */
  of(record: object): Pick<Shape, "number"> | undefined {
    if (hasOwnOrder(record)) return undefined;
    let shape: Shape | undefined = this.empty;
    for (const key in record) {
      shape = shape.likely?.key === key ? shape.likely : (shape.likely = this.after(shape, key));
      if (shape === undefined) break;
    }
    return shape;
  }

  /** A record of a shape, to be copied and filled. */
  blank(number: number): Readonly<Record<string, unknown>> {
    const shape = this.all[number];
    if (shape.blank !== undefined) return shape.blank;
    const entries: [string, undefined][] = [];
    for (let part = shape; part.before !== undefined; part = part.before) entries.push([part.key, undefined]);
    return (shape.blank = Object.fromEntries(entries.reverse()));
  }

  private after(shape: Shape, key: string): Shape | undefined {
    const known = shape.longer.get(key);
    return known ?? (this.all.length >= MOST_SHAPES ? undefined : this.add(key, shape));
  }

  private add(key: string, before: Shape | undefined): Shape {
    const shape = { number: this.all.length, key, before, longer: new Map(), likely: undefined, blank: undefined };
    this.all.push(shape);
    before?.longer.set(key, shape);
    return shape;
  }
}
