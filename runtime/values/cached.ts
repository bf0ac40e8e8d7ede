const CAPACITY = 1000;

/** Remembers what `compile` gave for recent texts. Texts may come from data, so it does not keep them all. */
export function cached<T>(compile: (text: string) => T): (text: string) => T {
  const known = new Map<string, T>();
  return (text) => {
    let compiled = known.get(text);
    if (compiled === undefined) {
      compiled = compile(text);
      if (known.size >= CAPACITY) known.clear();
      known.set(text, compiled);
    }
    return compiled;
  };
}
