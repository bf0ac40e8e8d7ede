// The SOQL of the Salesforce stand-in: fields, parents, subqueries, WHERE, ORDER BY and LIMIT.
import { NUMERIC, Refusal } from "./salesforce-store.mjs";

const malformed = (message) => new Refusal("MALFORMED_QUERY", message);
const TOKEN = /'(?:[^'\\\n]|\\.)*'|[\w.:+-]+|[<>!]=|\S/g;
const ESCAPES = { n: "\n", r: "\r", t: "\t", b: "\b", f: "\f", "'": "'", '"': '"', "\\": "\\" };

/** The characters of a quoted text. An escaped wildcard keeps its backslash, and is legal in LIKE only. */
function charactersOf(token, isPattern) {
  return Array.from(token.slice(1, -1).matchAll(/\\u([\da-f]{4})|\\(.)|./gisu), ([whole, code, escaped]) => {
    if (code !== undefined) return String.fromCharCode(parseInt(code, 16));
    if (escaped === undefined || (isPattern && "%_".includes(escaped))) return whole;
    if (ESCAPES[escaped] === undefined) throw malformed(`Invalid string literal: illegal character sequence '${whole}'`);
    return ESCAPES[escaped];
  });
}

function patternOf(token) {
  const wildcards = { "%": ".*", _: ".", "\\%": "%", "\\_": "_" };
  const parts = charactersOf(token, true).map((part) => wildcards[part] ?? part.replace(/[$()*+.?[\\\]^{|}]/, "\\$&"));
  return new RegExp(`^${parts.join("")}$`, "is");
}

const comparable = (value, { type }) =>
  value === null ? null : type === "datetime" ? Date.parse(value) : typeof value === "string" ? value.toLowerCase() : value;

const COMPARISONS = {
  "=": (a, b) => a === b,
  "!=": (a, b) => a !== b,
  "<": (a, b) => a !== null && a < b,
  "<=": (a, b) => a !== null && a <= b,
  ">": (a, b) => a !== null && a > b,
  ">=": (a, b) => a !== null && a >= b,
};

class Parser {
  constructor(soql, store) {
    this.tokens = soql.match(TOKEN) ?? [];
    this.store = store;
  }

  take(word) {
    return this.tokens[0]?.toUpperCase() === word && this.tokens.shift() !== undefined;
  }

  expect(word) {
    if (!this.take(word)) throw malformed(`unexpected token: '${this.tokens[0] ?? "<EOF>"}'`);
  }

  next() {
    if (this.tokens.length === 0) throw malformed("unexpected token: '<EOF>'");
    return this.tokens.shift();
  }

  list(item) {
    const items = [item()];
    while (this.take(",")) items.push(item());
    return items;
  }

  /** A field, perhaps of a parent, with the references that lead to it. */
  path(object, text) {
    const names = text.split(".");
    const parents = names.slice(0, -1).map((name) => {
      const reference = this.store.parentField(object, name);
      if (reference === undefined) throw new Refusal("INVALID_FIELD", `Didn't understand relationship '${name}'`);
      object = reference.referenceTo;
      return reference;
    });
    const field = this.store.field(object, names.at(-1));
    const owner = (record) => parents.reduce((child, { name, referenceTo }) => child && this.store.find(referenceTo, "Id", child[name]), record);
    return { parents, field, valueIn: (record) => owner(record)?.[field.name] ?? null };
  }

  literal(field) {
    const token = this.next();
    if (/^null$/i.test(token)) return null;
    const isBare = NUMERIC.has(field.type) || ["boolean", "date", "datetime", "time"].includes(field.type);
    if (isBare === token.startsWith("'"))
      throw new Refusal("INVALID_FIELD", `value of filter criterion for field '${field.name}' must be of type ${field.type}`);
    if (!isBare) return comparable(charactersOf(token).join(""), field);
    return NUMERIC.has(field.type) ? Number(token) : field.type === "boolean" ? /^true$/i.test(token) : comparable(token, field);
  }

  comparison(object) {
    if (this.take("(")) {
      const inner = this.condition(object);
      this.expect(")");
      return inner;
    }
    const { field, valueIn } = this.path(object, this.next());
    if (this.take("LIKE")) {
      const pattern = patternOf(this.next());
      return (record) => valueIn(record) !== null && pattern.test(valueIn(record));
    }
    const isNegated = this.take("NOT");
    if (this.take("IN")) {
      this.expect("(");
      const values = this.list(() => this.literal(field));
      this.expect(")");
      return (record) => values.includes(comparable(valueIn(record), field)) !== isNegated;
    }
    const compare = COMPARISONS[this.next()];
    if (compare === undefined || isNegated) throw malformed("unexpected operator");
    const value = this.literal(field);
    return (record) => compare(comparable(valueIn(record), field), value);
  }

  /** As in Salesforce, AND and OR do not mix without parentheses. */
  condition(object) {
    const tests = [this.comparison(object)];
    const joint = this.tokens[0]?.toUpperCase() === "OR" ? "OR" : "AND";
    while (this.take(joint)) tests.push(this.comparison(object));
    return (record) => tests[joint === "OR" ? "some" : "every"]((test) => test(record));
  }

  /** Takes the tokens up to the parenthesis that closes a subquery, which is parsed once its parent is known. */
  subquery() {
    const inner = new Parser("", this.store);
    for (let depth = 1; ; ) {
      const token = this.next();
      depth += token === "(" ? 1 : token === ")" ? -1 : 0;
      if (depth === 0) return inner;
      inner.tokens.push(token);
    }
  }

  source(name, parent) {
    if (parent === undefined) return { object: this.store.object(name) };
    for (const object of Object.keys(this.store.objects)) {
      const link = this.store.fields(object).find((field) => field.referenceTo === parent && field.childRelationship?.toLowerCase() === name.toLowerCase());
      if (link !== undefined) return { object, link };
    }
    throw new Refusal("INVALID_TYPE", `Didn't understand relationship '${name}' in FROM part of query call`);
  }

  query(parent) {
    this.expect("SELECT");
    const selected = this.list(() => (this.take("(") ? this.subquery() : this.next()));
    this.expect("FROM");
    const { object, link } = this.source(this.next(), parent);
    const columns = selected.map((item) => (item instanceof Parser ? { child: item.query(object) } : this.path(object, item)));
    const where = this.take("WHERE") ? this.condition(object) : () => true;
    let order;
    if (this.take("ORDER")) {
      this.expect("BY");
      order = { ...this.path(object, this.next()), sign: this.take("DESC") ? -1 : (this.take("ASC"), 1) };
    }
    const limit = this.take("LIMIT") ? Number(this.next()) : Infinity;
    if (this.tokens.length > 0) this.expect("<EOF>");
    return { object, link, columns, where, order, limit };
  }
}

function shaped(store, query, record, paged) {
  const attributes = (object, { Id }) => ({ attributes: { type: object, url: `/services/data/v62.0/sobjects/${object}/${Id}` } });
  const result = attributes(query.object, record);
  for (const { child, parents, field } of query.columns) {
    if (child !== undefined) {
      const children = select(store, child, paged, (candidate) => candidate[child.link.name] === record.Id);
      result[child.link.childRelationship] = children.length === 0 ? null : paged(children);
      continue;
    }
    let [target, source] = [result, record];
    for (const { name, referenceTo, relationshipName } of parents) {
      source &&= store.find(referenceTo, "Id", source[name]);
      target &&= target[relationshipName] ??= source === undefined ? null : attributes(referenceTo, source);
    }
    if (target !== null) target[field.name] = source[field.name];
  }
  return result;
}

function select(store, query, paged, belongs = () => true) {
  const { order } = query;
  const found = Array.from(store.table(query.object).values()).filter((record) => belongs(record) && query.where(record));
  const rank = (record) => comparable(order.valueIn(record), order.field) ?? "";
  if (order !== undefined) found.sort((a, b) => order.sign * (Number(rank(a) > rank(b)) - Number(rank(a) < rank(b))));
  return found.slice(0, query.limit).map((record) => shaped(store, query, record, paged));
}

/** The result of a query. `paged(records)` makes the first page of a list. */
export function runQuery(store, soql, paged) {
  return paged(select(store, new Parser(soql, store).query(), paged));
}
