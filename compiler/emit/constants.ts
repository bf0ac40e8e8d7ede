/** The values that a module computes once, such as masks, patterns and decimals. */
import { type LateNames, refinedNames, type Wish } from "./late-names.js";
import type { Names } from "./names.js";

/** A constant is named for its user, or `shared`, for its value, where it has users of several names. */
export type ConstantWish = Wish & { readonly shared?: string };

/** Collects a module's constants, one for each different code. */
export class Constants {
  private readonly constants = new Map<string, { wish: Wish; readonly placeholder: string }>();

  constructor(private readonly late: LateNames) {}

  /** The name of the constant with this code, which may use only the runtime. */
  add(wish: ConstantWish, code: string): string {
    let constant = this.constants.get(code);
    if (constant === undefined) this.constants.set(code, (constant = { wish, placeholder: this.late.placeholder() }));
    else if (wish.shared !== undefined && wish.name !== constant.wish.name) constant.wish = { name: wish.shared };
    return constant.placeholder;
  }

  /** Names every constant. */
  settle(names: Names): { name: string; code: string }[] {
    const constants = [...this.constants];
    const wanted = refinedNames(constants.map(([, { wish }]) => wish));
    return constants.map(([code, { placeholder }], index) => ({
      name: this.late.settle(placeholder, names.declare(wanted[index])),
      code,
    }));
  }
}

/** A name that spells out a short value, as `mask_yyyy_MM`. */
export function spelledName(kind: string, value: string): string | undefined {
  const words = value.match(/[\p{L}\p{N}]+/gu) ?? [];
  return words.length === 0 || value.length > 32 ? undefined : [kind, ...words].join("_");
}
