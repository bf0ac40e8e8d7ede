// The filters of the OData stand-in: comparisons, `and`, `or`, `not` and parentheses.

/** A request that the service refuses. */
export class BadRequest extends Error {
  constructor(message, status = 400) {
    super(message);
    this.status = status;
  }
}

/** How each type is spelled in versions 2 and 4. */
const LITERALS = {
  String: [/^'((?:[^']|'')*)'$/s],
  Boolean: [/^(true|false)$/],
  Int16: [/^(-?\d+)$/],
  Int32: [/^(-?\d+)$/],
  Int64: [/^(-?\d+)L$/, /^(-?\d+)$/],
  Decimal: [/^(-?[\d.]+)M$/i, /^(-?[\d.]+)$/],
  Double: [/^(-?[\d.e+-]+)d?$/, /^(-?[\d.e+-]+)$/],
  Guid: [/^guid'([\da-f-]{36})'$/i, /^([\da-f-]{36})$/i],
  Date: [/^(\d{4}-\d\d-\d\d)$/],
  DateTime: [/^datetime'([\dT:.-]+)'$/],
  DateTimeOffset: [/^datetimeoffset'([\dT:.-]+Z)'$/, /^([\d-]+T[\d:.]+Z)$/],
};

/** The value of a literal that meets a property of this type, in the form in which entities hold it. */
export function readLiteral(literal, type, version) {
  if (literal === "null") return null;
  const found = LITERALS[type]?.at(version === 4 ? -1 : 0).exec(literal)?.[1];
  if (found === undefined) throw new BadRequest(`${literal} is not a literal of type Edm.${type}`);
  if (type === "DateTime") return `${found}Z`;
  return type === "String" ? found.replaceAll("''", "'") : type === "Boolean" ? found === "true" : found;
}

function comparable(value, type) {
  if (value == null) return null;
  if (type === "Int64") return BigInt(value);
  return type.startsWith("Date") ? Date.parse(value) : /^(Int|Decimal|Double)/.test(type) ? Number(value) : value;
}

const ordered = (compare) => (a, b) => a !== null && b !== null && compare(a, b);
const OPERATORS = {
  eq: (a, b) => a === b,
  ne: (a, b) => a !== b,
  lt: ordered((a, b) => a < b),
  le: ordered((a, b) => a <= b),
  gt: ordered((a, b) => a > b),
  ge: ordered((a, b) => a >= b),
};

/** The test that a filter stands for. */
export function compileFilter(filter, types, version) {
  const tokens = filter.match(/\w*(?:'[^']*')+|[^\s()]+|[()]/g) ?? [];
  const take = (word) => tokens[0] === word && tokens.shift() !== undefined;
  const syntaxError = () => new BadRequest(`Syntax error in '${filter}'`);

  function comparison() {
    if (take("not")) {
      const inner = comparison();
      return (entity) => !inner(entity);
    }
    if (take("(")) {
      const inner = either();
      if (!take(")")) throw syntaxError();
      return inner;
    }
    const [name, operator, operand] = tokens.splice(0, 3);
    if (!Object.hasOwn(types, name)) throw new BadRequest(`There is no property '${name}'`);
    if (!Object.hasOwn(OPERATORS, operator) || operand === undefined) throw syntaxError();
    const isProperty = Object.hasOwn(types, operand);
    const isPromoted = /^-?\d{1,9}$/.test(operand) && /^(Int64|Decimal)$/.test(types[name]);
    const literal = isProperty || isPromoted ? operand : readLiteral(operand, types[name], version);
    return (entity) => OPERATORS[operator](comparable(entity[name], types[name]), comparable(isProperty ? entity[operand] : literal, types[name]));
  }

  function joined(word, part, method) {
    const tests = [part()];
    while (take(word)) tests.push(part());
    return (entity) => tests[method]((test) => test(entity));
  }

  const either = () => joined("or", () => joined("and", comparison, "every"), "some");
  const test = either();
  if (tokens.length > 0) throw syntaxError();
  return test;
}
