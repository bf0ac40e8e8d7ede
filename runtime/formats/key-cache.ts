import type { Index } from "../values/compare.js";
import type { Table } from "./table.js";

const LONGEST_KEY = 64;
const FIRST_SLOTS = 64;
/** Past this many different keys, few would be met again while they are still in the processor's cache. */
const MOST_KEYS = 1 << 16;
/** An entry is its value's index, its length in bytes, and then its bytes in words. */
const HEAD = 2;

/** An index that is asked fewer times than this, as one made for a single record is, is not worth a cache. */
const FEW_LOOK_UPS = 32;

/** Remembers what a text stands for by its bytes, so that there is no string to make or to hash when it comes again. */
export class KeyCache<V> {
  /** Where each entry starts in `entries`, by its hash; 0 is free. */
  private slots = new Int32Array(FIRST_SLOTS);
  private entries = new Int32Array(FIRST_SLOTS * 4);
  private size = 1;
  private readonly values: V[] = [];

  /** It stops serving once it has met `most` different texts. */
  constructor(
    private readonly find: (text: string) => V,
    private readonly most = MOST_KEYS,
  ) {}

  /** Whether `get` can be asked for a text of this many bytes. */
  takes(length: number): boolean {
    return length <= LONGEST_KEY && this.values.length < this.most;
  }

  get(table: Table, start: number, end: number): V {
    const length = end - start;
    const { words } = table;
    const { slots, entries } = this;
    const count = length >> 2;
    const last = words.getInt32(start + count * 4, true) & ((1 << ((length & 3) * 8)) - 1);
    let hash = last;
    for (let index = 0; index < count; index++) hash = mixed(hash, words.getInt32(start + index * 4, true));
    for (let slot = mixed(hash, length); ; slot++) {
      const entry = slots[slot & (slots.length - 1)];
      if (entry === 0) return this.add(table, start, length, last, slot);
      if (entries[entry + 1] !== length || entries[entry + HEAD + count] !== last) continue;
      let same = 0;
      while (same < count && entries[entry + HEAD + same] === words.getInt32(start + same * 4, true)) same++;
      if (same === count) return this.values[entries[entry]];
    }
  }

  private add(table: Table, start: number, length: number, last: number, slot: number): V {
    const entry = this.size;
    const count = length >> 2;
    this.size += HEAD + count + 1;
    if (this.size > this.entries.length) {
      const grown = new Int32Array(this.size * 2);
      grown.set(this.entries);
      this.entries = grown;
    }
    const { entries, values } = this;
    entries[entry] = values.length;
    entries[entry + 1] = length;
    for (let index = 0; index < count; index++)
      entries[entry + HEAD + index] = table.words.getInt32(start + index * 4, true);
    entries[entry + HEAD + count] = last;
    this.slots[slot & (this.slots.length - 1)] = entry;
    const value = this.find(table.utf8(start, start + length));
    if (values.push(value) * 2 > this.slots.length) this.spread();
    return value;
  }

  private spread(): void {
    const { entries } = this;
    const slots = (this.slots = new Int32Array(this.slots.length * 2));
    for (let entry = 1; entry < this.size; entry += HEAD + (entries[entry + 1] >> 2) + 1) {
      const count = entries[entry + 1] >> 2;
      let hash = entries[entry + HEAD + count];
      for (let index = 0; index < count; index++) hash = mixed(hash, entries[entry + HEAD + index]);
      let slot = mixed(hash, entries[entry + 1]);
      while (slots[slot & (slots.length - 1)] !== 0) slot++;
      slots[slot & (slots.length - 1)] = entry;
    }
  }
}

/** The cache of an index, once it has been asked often enough. */
export function cacheOf<V>(index: Index<string, V>): KeyCache<V | undefined> | undefined {
  const { notes = 0 } = index;
  if (typeof notes !== "number") return notes as KeyCache<V | undefined>;
  index.notes = notes < FEW_LOOK_UPS ? notes + 1 : new KeyCache((text) => index.get(text));
  return undefined;
}

/** Differs from run to run, so that no file can be made to fill one slot. */
const SEED = (Math.random() * 2 ** 30) | 0;

function mixed(hash: number, word: number): number {
  const product = Math.imul(Math.imul(hash ^ SEED, 0x85ebca6b) ^ word, 0x9e3779b1);
  return (product ^ (product >>> 15)) & 0x3fffffff;
}
