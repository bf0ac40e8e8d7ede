/** The rules of XML 1.0 for names, characters and references, on text. */

const NAME_START =
  "A-Z_a-z\\xc0-\\xd6\\xd8-\\xf6\\xf8-\\u02ff\\u0370-\\u037d\\u037f-\\u1fff\\u200c-\\u200d\\u2070-\\u218f" +
  "\\u2c00-\\u2fef\\u3001-\\ud7ff\\uf900-\\ufdcf\\ufdf0-\\ufffd\\u{10000}-\\u{effff}";
const LOCAL_NAME = new RegExp(`^[${NAME_START}][\\u0300-\\u036f${NAME_START}\\-.0-9\\xb7\\u203f\\u2040]*$`, "u");

/** Whether a text is a name without a prefix. */
export const isLocalName = (text: string): boolean => LOCAL_NAME.test(text);

/** Whether a text is a name, with any colons. */
export const isName = (text: string): boolean => isLocalName(text.replaceAll(":", "_"));

const PREDEFINED = new Map([
  ["amp", "&"],
  ["lt", "<"],
  ["gt", ">"],
  ["quot", '"'],
  ["apos", "'"],
]);

const isCharacter = (code: number): boolean =>
  code < 32
    ? code === 9 || code === 10 || code === 13
    : code < 0xd800 || (code >= 0xe000 && code < 0xfffe) || (code >= 0x10000 && code <= 0x10ffff);

/** The character that `&name;` stands for without any DOCTYPE, if there is one. */
export function characterOf(name: string): string | undefined {
  if (name[0] !== "#") return PREDEFINED.get(name);
  const code = /^#(?:\d+|x[\da-fA-F]+)$/.test(name) ? Number(`0${name.slice(1)}`) : 0;
  return isCharacter(code) ? String.fromCodePoint(code) : undefined;
}

/** Each line end as one line feed. */
export const withLineFeeds = (text: string): string => (text.includes("\r") ? text.replace(/\r\n?/g, "\n") : text);

const SPACE = "[ \\t\\r\\n]";
const pair = (name: string, value: string): string => `${SPACE}+${name}${SPACE}*=${SPACE}*(?:"${value}"|'${value}')`;

/** The XML declaration. One of its two groups is the encoding, if it has one. */
export const DECLARATION = new RegExp(
  `^<\\?xml${pair("version", "1\\.\\d+")}(?:${pair("encoding", "([A-Za-z][\\w.-]*)")})?` +
    `(?:${pair("standalone", "(?:yes|no)")})?${SPACE}*\\?>`,
);
