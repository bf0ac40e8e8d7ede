/** Profiles and topics from AsyncAPI 2 and 3. */
import { ImportError, type ImportRequest } from "../input.js";
import { type ModuleModel, type ProfileModel, remarks } from "../model.js";
import { distinctNames, isName, valueName } from "../names.js";
import { printComment, printText, printType } from "../print.js";
import { at, Documents, entriesOf, type Part, partsOf, textAt } from "./documents.js";
import { namedSchemas, requested } from "./index.js";
import { ProfileMaker } from "./profiles.js";

interface Channel {
  readonly key: string;
  readonly part: Part;
  readonly address: string | undefined;
  readonly messages: readonly Part[];
}

/** The last levels of a topic that say what it is about. */
const wordsOf = (address: string): string =>
  address
    .split(/[/.]/)
    .filter((level) => !/[{}]|^v?\d*$/.test(level))
    .slice(-2)
    .join(" ");

function channelsOf(documents: Documents, root: Part): Channel[] {
  const isThird = String(at(root, "asyncapi").value).startsWith("3");
  const messagesIn = (written: Part, key: string): Part[] => {
    const message = documents.followed(written);
    const choices = partsOf(at(message, "oneOf")).map((choice) => documents.followed(choice));
    const all = choices.length > 0 ? choices : message.value === undefined ? [] : [message];
    return all.map((part) => ({
      ...part,
      name: part.name ?? textAt(part, "name") ?? textAt(part, "messageId") ?? key,
    }));
  };
  return entriesOf(at(root, "channels")).map(([key, written]) => {
    const part = documents.followed(written);
    const messages = isThird
      ? entriesOf(at(part, "messages")).flatMap(([name, message]) => messagesIn(message, name))
      : ["publish", "subscribe"].flatMap((verb) => messagesIn(at(part, verb, "message"), wordsOf(key)));
    return { key, part, address: isThird ? textAt(part, "address") : key, messages };
  });
}

function payloadOf(documents: Documents, message: Part): Part | undefined {
  const payload = at(message, "payload");
  const wrapper = documents.followed(payload);
  const format = textAt(wrapper, "schemaFormat") ?? textAt(message, "schemaFormat") ?? "";
  if (!/avro|protobuf|raml|xml/i.test(format))
    return at(wrapper, "schema").value === undefined ? payload : at(wrapper, "schema");
  documents.warnings.add(`the message ${message.name} is described in ${format}, which is not imported`);
  return undefined;
}

/** The type of a topic's parameter: version 2 gives it a schema, and version 3 lists its values directly. */
function parameterType(documents: Documents, { shapes }: ProfileMaker, written: Part): string {
  const parameter = documents.followed(written);
  const { members = [] } = shapes.shapeOf(
    shapes.termOf(at(parameter, "schema").value === undefined ? parameter : at(parameter, "schema")),
  );
  return members.length > 0 ? printType({ kind: "union", members: [...new Set(members)] }) : "text";
}

/** A constant for a fixed topic. One with parameters gets a function that spells it, and a constant that subscribes to it. */
function topicDeclarations(
  address: string,
  doc: string | undefined,
  nameOf: (suffix: string) => string,
  typeOf: (key: string) => string,
): string[] {
  const pieces = address.split(/\{([^{}]+)\}/);
  if (pieces.length === 1) return [`${printComment("///", doc)}const ${nameOf("topic")} = ${printText(address)}\n`];
  const distinct = distinctNames();
  const keys = new Set(pieces.filter((_, index) => index % 2 === 1));
  const names = new Map(Array.from(keys, (key) => [key, distinct(isName(key) ? key : valueName(key))]));
  const parameters = Array.from(names, ([key, name]) => `${name}: ${typeOf(key)}`);
  const literal = pieces
    .map((piece, index) => (index % 2 === 0 ? printText(piece).slice(1, -1) : `\${${names.get(piece)}}`))
    .join("");
  const pattern = address
    .split("/")
    .map((level) => level.replace(/\{[^{}]+\}.*/s, "*"))
    .join("/");
  return [
    `${printComment("///", doc)}fn ${nameOf("topic")}(${parameters.join(", ")}) -> text { "${literal}" }\n`,
    `/// Subscribes to that topic, whatever its parameters.\nconst ${nameOf("subscription")} = ${printText(pattern)}\n`,
  ];
}

/** Imports the payload of each message, and each channel's topic. */
export function importAsyncApi(request: ImportRequest): ModuleModel {
  const { paths, host, name, only } = request;
  const documents = new Documents(host);
  const roots = paths.map((path) => documents.root(path));
  const other = roots.find((root) => !/^[23](\.|$)/.test(String(at(root, "asyncapi").value)));
  if (other !== undefined) throw new ImportError(`${other.file} is not an AsyncAPI document of version 2 or 3`);
  const maker = new ProfileMaker(documents, roots.flatMap(namedSchemas), name);
  const channels = roots.flatMap((root) => channelsOf(documents, root));
  const shared = roots
    .flatMap((root) => entriesOf(at(root, "components", "messages")))
    .map(([key, part]) => ({ ...documents.followed(part), name: key }));
  const profiles = new Map<unknown, ProfileModel>();
  for (const message of requested([...channels.flatMap(({ messages }) => messages), ...shared], request)) {
    const payload = payloadOf(documents, message);
    const profile = payload && maker.document(payload, message.name!);
    if (profile === undefined) continue;
    profile.doc ??= textAt(message, "description") ?? textAt(message, "summary");
    profiles.set(message.value, profile);
  }
  maker.finish();
  const distinct = distinctNames(name === undefined ? [] : [name]);
  const uses = channels.flatMap(({ messages }) => [...new Set(messages.map((message) => message.name))]);
  const declarations = channels.flatMap(({ key, part, address, messages }) => {
    const payloads = [...new Set(messages.flatMap(({ value }) => profiles.get(value)?.name ?? []))];
    if (address === undefined || (only && payloads.length === 0)) return [];
    const [first] = messages.map((message) => message.name);
    const isOwn = payloads.length === 1 && uses.indexOf(first) === uses.lastIndexOf(first);
    const stem = key !== address ? key : isOwn ? first : wordsOf(key);
    return topicDeclarations(
      address,
      remarks(textAt(part, "description"), payloads.length > 0 && `Carries ${payloads.join(", ")}.`),
      (suffix) => distinct(valueName(`${stem} ${suffix}`)),
      (parameter) => parameterType(documents, maker, at(part, "parameters", parameter)),
    );
  });
  if (profiles.size + declarations.length === 0)
    throw new ImportError(`${paths.join(", ")} has no message and no channel`);
  return { profiles: [...new Set(profiles.values())], declarations, warnings: [...documents.warnings] };
}
