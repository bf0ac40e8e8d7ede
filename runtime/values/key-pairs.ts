import { innerKey, type Key, keyOf } from "./compare.js";

const MOST_PAIRS = 16_384;

/** The keys of pairs of values. A pair that comes again gets the same string, which is then not built or hashed again. */
export class KeyPairs {
  private readonly known = new Map<Key, Map<Key, Key>>();
  private count = 0;

  of(first: unknown, second: unknown): Key {
    const { known } = this;
    const left = keyOf(first);
    const right = keyOf(second);
    const found = known.get(left)?.get(right);
    if (found !== undefined) return found;
    const key = `${innerKey(left)},${innerKey(right)}`;
    if (this.count++ < MOST_PAIRS) known.set(left, (known.get(left) ?? new Map<Key, Key>()).set(right, key));
    return key;
  }
}
