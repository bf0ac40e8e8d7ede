/** The members of a text union, ready to be matched. */
export class Choices<T extends string> {
  private readonly folded = new Map<string, T | undefined>();

  constructor(readonly members: readonly T[]) {
    for (const member of members) {
      const key = fold(member);
      // Members that differ only in case must be spelled exactly.
      this.folded.set(key, this.folded.has(key) ? undefined : member);
    }
  }

  /** The member that some ASCII bytes spell exactly. */
  spelled(bytes: Uint8Array, start: number, end: number): T | undefined {
    const { members } = this;
    const length = end - start;
    for (let index = 0; index < members.length; index++) {
      const member = members[index];
      if (member.length !== length) continue;
      let same = 0;
      while (same < length && member.charCodeAt(same) === bytes[start + same]) same++;
      if (same === length) return member;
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
