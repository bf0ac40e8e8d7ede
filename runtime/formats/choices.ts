import { Spelling } from "./spelling.js";

/** The members of a text union, ready to be matched. */
export class Choices<T extends string> {
  private readonly folded = new Map<string, T | undefined>();
  private readonly spellings: readonly Spelling[];

  constructor(readonly members: readonly T[]) {
    this.spellings = members.map((member) => new Spelling(Buffer.from(member)));
    for (const member of members) {
      const key = fold(member);
      // Members that differ only in case must be spelled exactly.
      this.folded.set(key, this.folded.has(key) ? undefined : member);
    }
  }

  /** The member that some ASCII bytes spell exactly. */
  spelled(words: DataView, start: number, end: number): T | undefined {
    const { spellings } = this;
    for (let index = 0; index < spellings.length; index++) {
      const spelling = spellings[index];
      if (spelling.length === end - start && spelling.isAt(words, start)) return this.members[index];
    }
    return undefined;
  }

  /** The member that a text means, whatever its case and the spaces around it. */
  meant(text: string): T | undefined {
    const trimmed = text.trim();
    return (
      this.members.find((member) => member === text) ??
      this.members.find((member) => member === trimmed) ??
      this.folded.get(fold(text))
    );
  }
}

const fold = (text: string): string => text.trim().normalize().toLowerCase();

/** Compiles the members of a text union once. */
export function choices<const T extends string>(...members: T[]): Choices<T> {
  return new Choices(members);
}
