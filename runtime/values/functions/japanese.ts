/** Conversions between the Japanese syllabaries and widths. Other characters stay as they are. */
const KANA_DISTANCE = 0x60;
const WIDTH_DISTANCE = 0xfee0;

const moved = (character: string, distance: number): string => String.fromCharCode(character.charCodeAt(0) + distance);

/** Katakana of either width as hiragana. */
export function toHiragana(text: string): string {
  return widenKana(text).replace(/[ァ-ヶヽヾ]/g, (kana) => moved(kana, -KANA_DISTANCE));
}

/** Hiragana and half-width katakana as full-width katakana. */
export function toKatakana(text: string): string {
  return widenKana(text).replace(/[ぁ-ゖゝゞ]/g, (kana) => moved(kana, KANA_DISTANCE));
}

/** ASCII and half-width katakana in full width. */
export function toFullWidth(text: string): string {
  return widenKana(text).replace(/[ -~]/g, (sign) => (sign === " " ? "\u3000" : moved(sign, WIDTH_DISTANCE)));
}

/** Full-width letters, digits, signs and katakana in half width. */
export function toHalfWidth(text: string): string {
  const narrow = (narrowKana ??= narrowKanaTable());
  return text.replace(/[\u3000-\u30ff\uff01-\uff5e]/g, (wide) => {
    if (wide >= "\uff01") return moved(wide, -WIDTH_DISTANCE);
    // Half width writes a voiced sound as two characters.
    const parts = Array.from(wide.normalize("NFD"), (part) => narrow.get(part));
    return parts.includes(undefined) ? wide : parts.join("");
  });
}

let narrowKana: Map<string, string> | undefined;

function narrowKanaTable(): Map<string, string> {
  const table = new Map(Object.entries({ "\u3000": " ", "゛": "ﾞ", "゜": "ﾟ" }));
  for (let code = 0xff61; code <= 0xff9f; code++)
    table.set(String.fromCharCode(code).normalize("NFKC"), String.fromCharCode(code));
  return table;
}

function widenKana(text: string): string {
  // A voicing mark that joins no letter is left combining; it must stand alone.
  return text.replace(/[\uff61-\uff9f]+/g, (run) =>
    run.normalize("NFKC").replaceAll("\u3099", "゛").replaceAll("\u309a", "゜"),
  );
}
