/** Records with `../` fields wait in a sink as lines of JSON, each with the texts of one record's levels. */
import { StringDecoder } from "node:string_decoder";
import { encodeInside } from "../writing/encoding.js";
import { Assembly, type Placement } from "./placement.js";

/** A record as it waits. */
export const waitingLine = (placement: Placement, record: unknown): Uint8Array =>
  Buffer.from(`${JSON.stringify(placement.textsOf(record))}\n`);

/** Turns waiting lines, split anywhere, into the bytes that follow a document's head. */
export class LineAssembly {
  private readonly assembly: Assembly;
  private readonly decoder = new StringDecoder();
  private unfinished = "";

  constructor(private readonly placement: Placement) {
    this.assembly = new Assembly(placement);
  }

  add(chunk: Uint8Array): Uint8Array {
    const lines = this.decoder.write(chunk).split("\n");
    lines[0] = this.unfinished + lines[0];
    this.unfinished = lines.pop()!;
    const texts = lines.map((line) => this.assembly.add(JSON.parse(line) as string[]));
    return encodeInside(texts.join(""), this.placement.charset);
  }

  end(): Uint8Array {
    return encodeInside(this.assembly.end(), this.placement.charset);
  }
}
