/** Which fields and records have values to check when they are read or built. */
import type { Attributes, RecordType } from "./types.js";

/** Whether a field's attributes limit its values. */
export const isConstrained = ({ minLength, maxLength, min, max, pattern }: Attributes = {}): boolean =>
  [minLength, maxLength, min, max, pattern].some((constraint) => constraint !== undefined);

const constrained = new WeakMap<RecordType, boolean>();

/** Whether building a record of this type can fail. */
export function hasConstraints(type: RecordType): boolean {
  let found = constrained.get(type);
  if (found === undefined)
    constrained.set(type, (found = type.fields.some((field) => isConstrained(field.attributes))));
  return found;
}
