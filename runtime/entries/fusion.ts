export { joined } from "../formats/joined.js";
export { KeyPairs } from "../values/key-pairs.js";
export { xmlCharacters } from "../values/markup.js";
export { addUnits, decimalOfUnits, multiplyUnits, roundUnits, subtractUnits, type Units } from "../values/units.js";
