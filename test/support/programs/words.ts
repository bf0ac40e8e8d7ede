/** Names and texts that a careless emitter would trip over. */
import type { Dice } from "./dice.js";

const words = (list: string) => list.split(/\s+/);

const NAMES = words(`a b id item value row out order total key group subject source failures error limit seen sorter at
  class function new delete default this typeof void await async yield static enum export import interface type var const
  arguments eval undefined NaN Infinity Object String Promise Array Error Symbol Map Date JSON Record Uint8Array globalThis
  constructor prototype toString valueOf hasOwnProperty __proto__ then length name require module string number object never
  Decimal Document Profile Json Index Instant LocalDate Xml csv required equals compare includes itemAt ifPresent checkedInt
  defineProfile sites choices statement sourcePositions onError all one files sql _ _value value2 class_ x1 x_1
  größe été имя 名前 ǅ ª 𠮷 message date from of`);

const FIELDS = [...NAMES, ...words("if else match for in let try catch and or not true false null absent run toJSON")];

const TEXTS = [
  ...["", " ", "a", "b", "Open", "007", "-1.50", "12", "2024-02-29", "10:30", "a,b;c", "x y z", "yes", "90s", "YQ=="],
  ...['"', "'", "`", "\\", "${x}", "$", "{", "}", "\\${", "*/", "//", "</script>", "<a>&amp;", "]]>", "=1+1", "$&"],
  ...[
    "\n",
    "\r\n",
    "\t",
    "\0",
    "\u2028",
    "\u202e",
    "\ufeff",
    "é",
    "😀",
    "__proto__",
    '{"a":[1.50,null]}',
    "record: () =>",
  ],
];

const COMMENTS = [
  "A note.",
  "*/ broken /*",
  "@ts-nocheck",
  "@ts-expect-error",
  "`${x}` \\",
  "prettier-ignore",
  "a\u2028b",
  "/",
];

/** A text as a string literal of the flow language, without its quotes. */
export const escaped = (text: string) => JSON.stringify(text).slice(1, -1).replaceAll("${", "\\${");

export const quoted = (text: string) => `"${escaped(text)}"`;

export const anyText = (dice: Dice) => dice.several(1, dice.oneIn(4) ? 3 : 1, () => dice.pick(TEXTS)).join("");

/** Sometimes a `///` line. */
export const anyDoc = (dice: Dice) => (dice.oneIn(8) ? `/// ${dice.pick(COMMENTS)}\n` : "");

function unused(dice: Dice, pool: string[], isTaken: (name: string) => boolean) {
  let name = dice.pick(pool);
  while (isTaken(name)) name = `${dice.pick(pool)}${dice.oneIn(2) ? "" : dice.below(30)}`;
  return name;
}

export const anyName = (dice: Dice, isTaken: (name: string) => boolean) => unused(dice, NAMES, isTaken);

/** Names that even a CSV header tells apart. */
export function fieldNames(dice: Dice, least: number, most: number) {
  const taken = new Set([""]);
  const keyOf = (name: string) => name.replaceAll("_", "").toLowerCase();
  return dice.several(least, most, () => {
    const name = unused(dice, FIELDS, (candidate) => taken.has(keyOf(candidate)));
    taken.add(keyOf(name));
    return name;
  });
}
