/** What generated code calls to go on from a value that may be missing. */

/** `next` of a value that is set. Null stays null and absent stays absent. */
export function ifPresent<T, Result>(value: T, next: (value: NonNullable<T>) => Result): Result | null | undefined {
  return value === null || value === undefined ? (value as null | undefined) : next(value);
}

/** Whether a field is absent, which a null one is not. */
export const isAbsent = (value: unknown): boolean => value === undefined;

/** `list[position]`, which is absent outside the list. */
export function itemAt<T>(list: readonly T[], position: number): T | undefined {
  return list[position];
}
