/** How a field stands in data, as the runtime's cursors and writers are told. */
import type { FieldLayout } from "../../runtime/formats/layout.js";
import { type Field, present, type Type } from "./types.js";

/** What is left of a type inside its optionals and lists, and how many lists there are. */
export function unwrap(type: Type): { item: Type; lists: number } {
  const inner = present(type);
  if (inner.kind !== "list") return { item: inner, lists: 0 };
  const { item, lists } = unwrap(inner.item);
  return { item, lists: lists + 1 };
}

/** Whether a fixed-width value may be text that is narrower than its field. */
function isPaddedText(type: Type, width: number): boolean {
  return type.kind === "union"
    ? type.members.some((member) => Array.from(member).length < width)
    : type.kind === "text";
}

/** A field's layout but for its nested record. What is as usual is `undefined`. */
export function fieldLayout({ name, type, attributes = {} }: Field): Omit<FieldLayout, "record"> {
  const { item, lists } = unwrap(type);
  const { width } = attributes;
  const isNumeric = item.kind === "int" || item.kind === "decimal" || item.kind === "float";
  const holdsText = width === undefined ? attributes.text && type.kind === "text" : isPaddedText(item, width);
  return {
    key: name,
    name: attributes.name === name ? undefined : attributes.name,
    optional: type.kind === "optional" || attributes.default !== undefined || undefined,
    list: lists || undefined,
    json: item.kind === "json" || undefined,
    attribute: attributes.attribute,
    text: attributes.text,
    namespace: attributes.namespace,
    qname: attributes.qname,
    inline: attributes.inline,
    width,
    align: attributes.align ?? (width !== undefined && isNumeric ? "right" : undefined),
    pad: attributes.pad,
    holds: width !== undefined && isNumeric ? "number" : holdsText ? "text" : undefined,
    implied: attributes.implied && item.kind === "decimal" ? item.scale : undefined,
    tag: attributes.tag && item.kind === "union" ? item.members : undefined,
  };
}
