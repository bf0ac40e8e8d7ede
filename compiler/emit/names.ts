import { plainName } from "./text.js";

/** Words that JavaScript or TypeScript keep for themselves, and the globals and conventions that generated code relies on. */
const RESERVED = new Set(
  `abstract accessor any arguments as asserts async await bigint boolean break case catch class const continue debugger declare
  default delete do else enum eval export exports extends false finally for function global globalThis if implements import in infer
  instanceof interface intrinsic is keyof let module namespace never new null number object of package private protected public
  readonly require return satisfies static string super switch symbol this throw true try typeof undefined unique unknown using var void
  while with yield Array Boolean Infinity Math NaN Number Object Promise String Symbol Uint8Array __proto__ __esModule run`.split(
    /\s+/,
  ),
);

/** The name under which a declaration is exported. A module with a `then` would pass for a promise, and never finish importing. */
export const exportedName = (name: string): string => (name === "then" ? "then$" : name);

/** Gives out names that clash with none in use. */
export class Names {
  private readonly topLevel = new Set<string>();
  /** Every name that some function uses for a variable; a later top-level name must not be hidden by one. */
  private readonly locals = new Set<string>();
  private readonly nextSuffix = new Map<string, number>();

  /** A name for something at the top of the module. */
  declare(wanted: string): string {
    const base = plainName(wanted);
    const [name, suffix] = firstFree(
      base,
      (candidate) => this.topLevel.has(candidate) || this.locals.has(candidate),
      this.nextSuffix.get(base),
    );
    this.nextSuffix.set(base, suffix);
    this.topLevel.add(name);
    return name;
  }

  /** A name for a variable that hides no top-level name and none that `visible` knows. */
  local(wanted: string, visible: (name: string) => boolean): string {
    const [name] = firstFree(plainName(wanted), (candidate) => this.topLevel.has(candidate) || visible(candidate));
    this.locals.add(name);
    return name;
  }
}

/** The first of `base`, `base2`, `base3` and so on that is free, with its number. */
export function firstFree(base: string, taken: (name: string) => boolean, from = 1): [name: string, suffix: number] {
  for (let suffix = from; ; suffix++) {
    const name = suffix > 1 ? `${base}${/\d$/.test(base) ? "_" : ""}${suffix}` : RESERVED.has(base) ? `${base}_` : base;
    if (!taken(name)) return [name, suffix];
  }
}
