/** What a service's `$metadata` says about its version, keys and types. */

/** The shape of a set's entities, or of a part of them. */
export interface EntityShape {
  readonly keys: readonly string[];
  /** The type of each property, such as `Edm.Guid`. A collection has its items' type. */
  readonly types: ReadonlyMap<string, string>;
  /** The shape of a complex or related property. */
  part(name: string): EntityShape | undefined;
}

export interface ServiceModel {
  readonly version: 2 | 4;
  shapeOf(set: string): EntityShape | undefined;
}

/** An element: its attributes under `@name`, and lists of its children. */
interface Element {
  readonly [name: string]: Element[] | string | undefined;
}

const children = (elements: Element[], ...path: string[]): Element[] =>
  path.reduce((found, name) => found.flatMap((element) => (element[name] ?? []) as Element[]), elements);

const attribute = (element: Element, name: string): string => (element[`@${name}`] ?? "") as string;

/** The model in a metadata document, or `undefined` if the text is something else. */
export async function readModel(xml: string): Promise<ServiceModel | undefined> {
  const { XMLParser, XMLValidator } = await import("fast-xml-parser");
  if (XMLValidator.validate(xml) !== true) return undefined;
  const parser = new XMLParser({
    ignoreAttributes: false,
    attributeNamePrefix: "@",
    removeNSPrefix: true,
    parseTagValue: false,
    processEntities: false,
    isArray: (_name, _path, _isLeaf, isAttribute) => !isAttribute,
  });
  const [root] = children([parser.parse(xml) as Element], "Edmx");
  if (root === undefined) return undefined;
  const schemas = children([root], "DataServices", "Schema");
  const declared = new Map<string, Element>();
  for (const schema of schemas) {
    for (const type of ["EntityType", "ComplexType", "Association"].flatMap((name) => children([schema], name))) {
      for (const prefix of ["Namespace", "Alias"])
        declared.set(`${attribute(schema, prefix)}.${attribute(type, "Name")}`, type);
    }
  }

  function typeOf(property: Element): string {
    // Version 2 names the type of a related entity in an association.
    const association = declared.get(attribute(property, "Relationship"));
    const ends = association === undefined ? [] : children([association], "End");
    const end = ends.find((candidate) => attribute(candidate, "Role") === attribute(property, "ToRole"));
    return attribute(end ?? property, "Type").replace(/^Collection\((.*)\)$/, "$1");
  }

  const shapes = new Map<string, EntityShape>();
  function shapeNamed(name: string | undefined): EntityShape | undefined {
    if (name === undefined || !declared.has(name)) return undefined;
    if (shapes.has(name)) return shapes.get(name);
    const lineage: Element[] = [];
    for (
      let type = declared.get(name);
      type && !lineage.includes(type);
      type = declared.get(attribute(type, "BaseType"))
    )
      lineage.push(type);
    const properties = [...children(lineage, "Property"), ...children(lineage, "NavigationProperty")];
    const types = new Map(properties.map((property) => [attribute(property, "Name"), typeOf(property)]));
    const keys = children(lineage, "Key", "PropertyRef").map((key) => attribute(key, "Name"));
    shapes.set(name, { keys, types, part: (property) => shapeNamed(types.get(property)) });
    return shapes.get(name);
  }

  const sets = new Map(
    children(schemas, "EntityContainer", "EntitySet").map((set) => [
      attribute(set, "Name"),
      attribute(set, "EntityType"),
    ]),
  );
  return { version: attribute(root, "Version").startsWith("4") ? 4 : 2, shapeOf: (set) => shapeNamed(sets.get(set)) };
}

/** The type of the property at a path such as `Supplier/Country`. */
export function typeAt(shape: EntityShape | undefined, path: string): string | undefined {
  const names = path.split("/");
  for (const name of names.slice(0, -1)) shape = shape?.part(name);
  return shape?.types.get(names.at(-1)!);
}
