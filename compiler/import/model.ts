/** What every importer finds: profiles, before they are printed as source. */

export type TypeModel =
  /** A built-in type as it is written, such as `text` or `decimal(2)`. */
  | { readonly kind: "scalar"; readonly name: string }
  | { readonly kind: "union"; readonly members: readonly string[] }
  | { readonly kind: "optional"; readonly inner: TypeModel }
  | { readonly kind: "list"; readonly item: TypeModel }
  | { readonly kind: "profile"; readonly profile: ProfileModel };

/** A text is printed in quotes, and `{ source }` as it is. An attribute that is `true` has no argument. */
export type Setting = string | number | boolean | { readonly source: string } | undefined;

export interface FieldModel {
  /** A valid field name, different from its siblings'. */
  name: string;
  type: TypeModel;
  attributes?: Record<string, Setting>;
  /** Printed as `///`. */
  doc?: string;
  /** Something that a person should settle, printed as `//`. */
  question?: string;
}

export interface ProfileModel {
  /** A valid name, different from every other declaration's. */
  name: string;
  format?: { kind: "csv" | "fixed" | "json" | "jsonl" | "xml"; options?: Record<string, Setting> };
  fields: FieldModel[];
  doc?: string;
  question?: string;
}
