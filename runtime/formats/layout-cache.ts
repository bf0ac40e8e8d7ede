import type { Layout } from "./layout.js";

/** Remembers what `compile` makes of a layout with some options. Both are stable objects. */
export function cachedByLayout<Options extends object, Plan>(
  compile: (layout: Layout, options: Options) => Plan,
): (layout: Layout, options: Options) => Plan {
  const layouts = new WeakMap<Layout, WeakMap<Options, Plan>>();
  return (layout, options) => {
    let plans = layouts.get(layout);
    if (plans === undefined) layouts.set(layout, (plans = new WeakMap()));
    let plan = plans.get(options);
    if (plan === undefined) plans.set(options, (plan = compile(layout, options)));
    return plan;
  };
}
