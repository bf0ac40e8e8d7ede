/** Makes names of the language from names in other systems. */
import { camelCase, pascalCase } from "../emit/text.js";

const RESERVED = new Set("and or not true false null absent if else match for in let try catch".split(" "));
const WORD = /^[\p{ID_Start}_]\p{ID_Continue}*$/u;

function valid(name: string, fallback: string): string {
  const word = name.replace(/\P{ID_Continue}/gu, "");
  return word === "" ? fallback : WORD.test(word) ? word : fallback + word;
}

/** A field keeps its name in the data where that is a word. */
export const fieldName = (name: string): string => (WORD.test(name) ? name : valid(camelCase(name), "field"));

/** The name of a profile or a process. */
export const typeName = (name: string): string => valid(pascalCase(name), "Type");

/** The name of a value, a map or a connection. */
export function valueName(name: string): string {
  const word = valid(camelCase(name.replace(/\b[A-Z\d_]{2,}\b/g, (capitals) => capitals.toLowerCase())), "value");
  return RESERVED.has(word) ? `${word}Value` : word;
}

/** Gives out each name once, numbering repeats. */
export function distinctNames(taken: Iterable<string> = []): (wanted: string) => string {
  const given = new Set(taken);
  const counts = new Map<string, number>();
  return (wanted) => {
    let name = wanted;
    let count = counts.get(wanted) ?? 1;
    while (given.has(name)) name = `${wanted}${/\d$/.test(wanted) ? "_" : ""}${++count}`;
    counts.set(wanted, count);
    given.add(name);
    return name;
  };
}
