/** How a message's facts travel: as JSON in one header, which starts with the id. */
import type { Msg, MsgHdrs } from "@nats-io/transport-node";
import type { Facts, Message, Queued } from "../back-end.js";
import type { Server } from "./server.js";

const FACTS_HEADER = "Flowc";
const BEFORE_ID = `NATS/1.0\r\n${FACTS_HEADER}: {"id":"`;
const PLAIN_ID = new RegExp(`^${BEFORE_ID.replace(/[.{]/g, "\\$&")}([\\w-]+)"`);

/** A message's facts as headers. */
export function headersOf({ driver }: Server, { facts: { id, ...others } }: Message): MsgHdrs {
  const headers = driver.headers();
  headers.set(FACTS_HEADER, JSON.stringify({ id, ...others }));
  return headers;
}

function ownFacts(headers: MsgHdrs | undefined): Facts | undefined {
  try {
    const facts = JSON.parse(headers?.get(FACTS_HEADER) || "{}") as Facts;
    return typeof facts.id === "string" ? facts : undefined;
  } catch {
    // Other programs may publish to a queue's subject, and what they send must not block it.
    return undefined;
  }
}

const queued = (position: number, facts: Facts, body: Uint8Array): Queued => ({
  position,
  failures: 0,
  facts,
  body,
  receipt: undefined,
});

/** A stored message. */
export function storedMessage(position: number, headers: MsgHdrs | undefined, body: Uint8Array): Queued {
  const facts = ownFacts(headers) ?? {
    id: headers?.get("Nats-Msg-Id") || String(position),
    contentType: headers?.get("Content-Type") || undefined,
  };
  return queued(position, facts, body);
}

/** The headers' bytes as Latin-1, or nothing. The driver does not promise them, so they are checked to lie just before the body. */
function headerText(message: Msg, body: Uint8Array): string {
  const whole = (message as { _rdata?: unknown })._rdata;
  const isAround = whole instanceof Buffer && whole.byteOffset + whole.length === body.byteOffset + body.length;
  return isAround ? whole.toString("latin1", 0, whole.length - body.length) : "";
}

/** Reads a consumer's messages. Those sent together differ only in their ids, and decoding headers costs a tenth of a small run. */
export class MessageReader {
  /** The last facts that were decoded, and their headers after the id. */
  private known: { facts: Facts; rest: string } | undefined;

  read(position: number, message: Msg): Queued {
    const { known } = this;
    const body = message.data;
    const text = headerText(message, body);
    const id = PLAIN_ID.exec(text)?.[1];
    if (id === undefined) return storedMessage(position, message.headers, body);
    const rest = text.slice(BEFORE_ID.length + id.length);
    if (rest === known?.rest) return queued(position, { ...known.facts, id }, body);
    const facts = ownFacts(message.headers);
    if (facts?.id !== id) return storedMessage(position, message.headers, body);
    // An id that is given twice would be read from its second place.
    this.known = rest.includes('"id"') || rest.includes("\\") ? undefined : { facts, rest };
    return queued(position, facts, body);
  }
}
