/** Recognises the keys of an object, or the children of an element, from their bytes. */
import { Spelling } from "../spelling.js";
import type { Table } from "../table.js";
import type { Member } from "./shape.js";

/** How many unknown names are remembered, and as many spellings of declared ones. Others are looked up as strings each time. */
const SPARE_NAMES = 512;
const LONGEST_REMEMBERED = 256;

/** A name as a document spells it, with the byte that ends it, and the names that came after it lately. */
export class Name extends Spelling {
  /** What is declared under this name, if anything. */
  declare readonly member: Member | undefined;
  /** Its XML prefix, or "". */
  declare readonly prefix: string;
  /** The offset of its member, if that is a leaf; else -1. */
  declare readonly leaf: number;
  declare next: Name;
  declare other: Name;

  constructor(bytes: Uint8Array, member: Member | undefined, prefix: string, next?: Name) {
    super(bytes);
    this.member = member;
    this.prefix = prefix;
    this.leaf = member?.isLeaf ? member.offset : -1;
    this.next = next ?? this;
    this.other = next ?? this;
  }
}

/** No valid UTF-8 holds this byte. */
const NEVER = new Name(Uint8Array.of(0xff, 0xff, 0xff, 0xff), undefined, "");

/**
 * The names in one kind of object or element. Each name is expected where it came last time, which is the declared order
 * for data in that order and as quick for any other order that is kept to. A wrong guess only costs time.
 */
export class Names {
  /** The first member of each declared name; `also` leads to the others. */
  readonly members = new Map<string, Member>();
  /** Stands before the first name. */
  readonly start = new Name(Uint8Array.of(0xff), undefined, "", NEVER);
  /** By the hash of their bytes. */
  private readonly known = new Map<number, Name>();
  private unknownCount = 0;

  /** The name at a position, if it is one of the last two that came after `previous`. */
  guess(words: DataView, at: number, previous: Name): Name | undefined {
    if (previous.next.isAt(words, at)) return previous.next;
    return previous.other.isAt(words, at) ? follow(previous, previous.other) : undefined;
  }

  /** The remembered name that some bytes spell. */
  recall(table: Table, start: number, end: number, previous: Name): Name | undefined {
    const name = this.known.get(hashOf(table.bytes, start, end));
    return name?.isAt(table.words, start) ? follow(previous, name) : undefined;
  }

  /** Remembers bytes that spell `name`. Gives `undefined` for an unknown name that is not worth remembering. */
  learn(table: Table, start: number, end: number, name: string, prefix: string, previous: Name): Name | undefined {
    const { known, members } = this;
    const member = members.get(name);
    const hash = hashOf(table.bytes, start, end);
    const count = member === undefined ? this.unknownCount : known.size - this.unknownCount - members.size;
    const hasRoom = count < SPARE_NAMES && end - start <= LONGEST_REMEMBERED && !known.has(hash);
    if (member === undefined && !hasRoom) return undefined;
    const learned = new Name(table.bytes.subarray(start, end), member, prefix, NEVER);
    if (!hasRoom) return learned;
    if (member === undefined) this.unknownCount++;
    known.set(hash, learned);
    return follow(previous, learned);
  }
}

function hashOf(bytes: Uint8Array, start: number, end: number): number {
  let hash = 0;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ bytes[at], 0x01000193);
  return hash >> 1;
}

function follow(previous: Name, name: Name): Name {
  previous.other = previous.next;
  return (previous.next = name);
}
