/** Declarations come in any order, so each is made at once and filled in over several passes. */
import type { Declaration, Profile } from "../../ir/declarations.js";
import type * as tree from "../../syntax/tree.js";
import type { Context } from "../context.js";

/** The syntax of one kind of declaration. */
export type DeclarationSyntax<Kind extends tree.Declaration["kind"]> = Extract<tree.Declaration, { kind: Kind }>;

/** What all declarations have. */
export type Declared = Pick<Profile, "name" | "place" | "span" | "doc">;

export interface Plan {
  readonly declaration: Declaration;
  /** Resolves the types that others see. Every profile is whole by then. */
  readonly signature?: (context: Context) => void;
  /** Runs when the declaration is first used, or else before its body. */
  readonly whenNeeded?: (context: Context) => void;
  readonly body?: (context: Context) => unknown;
}
