/** The documents that a run was given, kept so that it can be run again. */
import { fileDocument, localFileOf } from "../connectors/files/local-document.js";
import { Document } from "../documents/document.js";
import { limits } from "../limits.js";
import type { DocumentParameter } from "../process/process.js";
import { packValue, unpackValue } from "../values/codec.js";
import { Index } from "../values/compare.js";

/** A document by its content, or if it is a large file, by its path. */
export interface StoredInput {
  readonly name?: string;
  readonly contentType?: string;
  readonly decoded?: boolean;
  /** Base64. */
  readonly content?: string;
  readonly path?: string;
  /** What its connector added, such as a message's topic. */
  readonly properties?: unknown;
}

const SECRET_NAME = /auth|cookie|token|secret|password|signature|key|session|^code$|^sig$/i;
const OWN_FIELDS = new Set(Object.keys(new Document(new Uint8Array())));

/** A request's headers and query may hold its sender's credentials. */
function withoutSecrets(value: unknown): unknown {
  if (!(value instanceof Index)) return value;
  return new Index(
    value
      .entries()
      .flatMap((entry) => (SECRET_NAME.test(String(entry.key)) ? [] : [[entry.key, entry.value] as const])),
  );
}

async function stored(document: Document, once: boolean | undefined): Promise<StoredInput> {
  const { name, contentType, decoded, size } = document;
  const isSmall = size === undefined ? !once : size <= limits.requestBytes;
  const path = localFileOf(document)?.path;
  const chunks: Uint8Array[] = [];
  let total = 0;
  try {
    if (isSmall) {
      for await (const chunk of document.chunks())
        if ((total += chunk.length) > limits.requestBytes || chunks.push(chunk) < 0) break;
    }
  } catch {
    // What cannot be read again is kept by name alone.
    total = Infinity;
  }
  const isData = ([key, value]: [string, unknown]): boolean =>
    !OWN_FIELDS.has(key) &&
    (typeof value !== "object" ||
      value instanceof Index ||
      typeof (value as { toJSON?: unknown } | null)?.toJSON === "function") &&
    typeof value !== "function";
  const properties = Object.entries(document)
    .filter(isData)
    .map(([key, value]) => [key, withoutSecrets(value)]);
  const content = isSmall && total <= limits.requestBytes ? Buffer.concat(chunks).toString("base64") : undefined;
  return { name, contentType, decoded, content, path, properties: packValue(Object.fromEntries(properties)) };
}

/** The document parameters of a run, by name. */
export async function storeInputs(
  parameters: readonly DocumentParameter[],
  given: object,
): Promise<Record<string, StoredInput>> {
  const entries: [string, StoredInput][] = [];
  for (const { name, once } of parameters) {
    const document = (given as Record<string, unknown>)[name];
    if (document instanceof Document) entries.push([name, await stored(document, once)]);
  }
  return Object.fromEntries(entries);
}

/** The document as the run had it, or `undefined` if it was a stream that was not kept. */
export function restoreInput({ content, path, properties, ...facts }: StoredInput): Document | undefined {
  if (content === undefined) return path === undefined ? undefined : fileDocument(path, facts.name);
  return Object.assign(new Document(Buffer.from(content, "base64"), facts), unpackValue(properties));
}
