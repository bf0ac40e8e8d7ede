/** A process's parameters as JSON, for callers outside TypeScript and for the history. Documents are left to the caller. */
import type { ProcessDefinition } from "./process.js";

type Definition = Pick<ProcessDefinition<unknown>, "parameters" | "documents">;

/** The names of all the parameters, and whether each may be left out. */
export function declaredParameters({ documents = [], parameters }: Definition): { name: string; optional?: boolean }[] {
  return [...documents, ...(parameters?.fields ?? []).map(({ key, optional }) => ({ name: key, optional }))];
}

/** Reads them from a JSON object. A wrong one throws a `data` failure that names it. */
export function parametersFromJson({ parameters }: Definition, json: string | Uint8Array): object {
  const read = (parameters?.parseOne(json) ?? {}) as Record<string, unknown>;
  // Null for a parameter that has a default means the same as leaving it out.
  return Object.fromEntries(Object.entries(read).filter(([, value]) => value != null));
}

/** Writes them as a JSON object, if there are any. */
export function parametersToJson({ parameters }: Definition, values: object): string | undefined {
  return parameters?.stringify(values).trimEnd();
}
