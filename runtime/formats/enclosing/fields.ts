/** The `../` fields of a layout, and layouts that have no place for them. */
import { dataName, type FieldLayout, type Layout } from "../layout.js";
import { normalized, stepsOf, UP } from "../paths.js";

/** A record's values by their fields' keys. */
export type Values = Readonly<Record<string, unknown>>;

/** The way from a record to one of its fields. An element's own text has none. */
export const pathOf = (field: FieldLayout): string[] =>
  field.text && field.name === undefined ? [] : normalized(stepsOf(dataName(field)));

/** Whether a field lies outside its record. */
export const isOutside = (field: FieldLayout): boolean => field.name?.includes(UP) === true && pathOf(field)[0] === UP;

/** The layouts of the records that a layout holds, at any depth. It is among them only if it is recursive. */
export function nestedLayouts(root: Layout): Set<Layout> {
  const heldBy = ({ fields }: Layout): Layout[] => fields.flatMap(({ record }) => record?.() ?? []);
  const layouts = new Set(heldBy(root));
  for (const layout of layouts) for (const inner of heldBy(layout)) layouts.add(inner);
  return layouts;
}

/** What keeps a field's position in a layout that never writes it. */
const unwritten = ({ key }: FieldLayout, position: number): FieldLayout => ({ key, name: `_unwritten.${position}` });

const insides = new WeakMap<Layout, Layout>();

function insideOf(layout: Layout): Layout {
  if (!insides.has(layout)) {
    insides.set(
      layout,
      rearranged(layout, (field) => (isOutside(field) ? undefined : field)),
    );
  }
  return insides.get(layout)!;
}

/**
 * A layout with each field where `place` puts it, which the original's `write` function can fill. The fields that it gives no
 * place, and the `../` fields of nested records, must be absent.
 */
export function rearranged(layout: Layout, place: (field: FieldLayout) => FieldLayout | undefined): Layout {
  const fields = layout.fields.map((field, position): FieldLayout => {
    const placed = place(field);
    if (placed === undefined) return unwritten(field, position);
    const { record } = placed;
    return record === undefined ? placed : { ...placed, record: () => insideOf(record()) };
  });
  return { name: layout.name, fields };
}
