/** What the importers of XML samples and schemas share. */
import type { Typed } from "./model.js";
import { keyOf, SCHEMA_INSTANCE, type XmlName } from "./xml-tree.js";

/** A qualified name as a `@qname` field spells it. */
export const spelledIn = (namespace: string, name: XmlName): string =>
  name.namespace === namespace ? name.name : keyOf(name);

/** The attributes of the field that holds `xsi:type`, whose usual values are of this namespace. */
export const typeAttribute = (namespace: string): Typed["attributes"] => ({
  name: "type",
  attribute: true,
  namespace: SCHEMA_INSTANCE,
  qname: namespace,
});

/** The question on a profile whose element has text between its children. */
export const MIXED_TEXT = "Text between these elements is read, and written, in one piece before them.";
