// A stand-in for an OData service of version 2 or 4 on loopback. It pages, and is strict about how each type is spelled.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { BadRequest, compileFilter, readLiteral } from "./odata-filter.mjs";

const ROOT = "/service.svc";
const isExact = (type) => type === "Decimal" || type === "Int64";
const isMoment = (type) => type.startsWith("Date");

function typesOf({ types = {}, entities }) {
  const guess = (value) => (typeof value === "boolean" ? "Boolean" : Number.isInteger(value) ? "Int32" : typeof value === "number" ? "Double" : "String");
  const values = entities.flatMap((entity) => Object.entries(entity)).filter(([, value]) => value !== null);
  return { ...Object.fromEntries(values.map(([name, value]) => [name, guess(value)])), ...types };
}

function metadataOf(sets, version) {
  const [edmx, edm] =
    version === 4
      ? ["http://docs.oasis-open.org/odata/ns/edmx", "http://docs.oasis-open.org/odata/ns/edm"]
      : ["http://schemas.microsoft.com/ado/2007/06/edmx", "http://schemas.microsoft.com/ado/2008/09/edm"];
  const types = Object.entries(sets).map(([set, { keys, types }]) => {
    const properties = Object.entries(types).map(([name, type]) => `<Property Name="${name}" Type="Edm.${type}" Nullable="${!keys.includes(name)}"/>`);
    return `<EntityType Name="${set}Type"><Key>${keys.map((name) => `<PropertyRef Name="${name}"/>`).join("")}</Key>${properties.join("")}</EntityType>`;
  });
  const container = Object.keys(sets).map((set) => `<EntitySet Name="${set}" EntityType="StandIn.${set}Type"/>`);
  const schema = `<Schema Namespace="StandIn" xmlns="${edm}">${types.join("\n")}<EntityContainer Name="Service">${container.join("")}</EntityContainer></Schema>`;
  return `<edmx:Edmx Version="${version === 4 ? "4.0" : "1.0"}" xmlns:edmx="${edmx}"><edmx:DataServices>${schema}</edmx:DataServices></edmx:Edmx>`;
}

class Service {
  /** Each request so far, as `METHOD path?query` with its escapes undone. */
  requests = [];
  #csrfToken = randomUUID();

  constructor({ sets, version = 2, pageSize = 20, csrf = false }) {
    const complete = (set) => ({ keys: [set.key].flat(), types: typesOf(set), entities: structuredClone(set.entities) });
    this.sets = Object.fromEntries(Object.entries(sets).map(([name, set]) => [name, complete(set)]));
    Object.assign(this, { version, pageSize, csrf });
  }

  expireCsrfToken() {
    this.#csrfToken = randomUUID();
  }

  /** The status, body and headers that answer a request. */
  answer({ method, headers }, url, body) {
    this.requests.push(`${method} ${decodeURIComponent(url.pathname + url.search).replace(ROOT, "")}`);
    const path = decodeURIComponent(url.pathname).replace(/\/$/, "");
    const session = { "x-csrf-token": this.#csrfToken, "set-cookie": `session=${this.#csrfToken}; HttpOnly` };
    if (path === ROOT) return [200, "{}", headers["x-csrf-token"] === "Fetch" ? session : {}];
    if (path === `${ROOT}/$metadata`) return [200, metadataOf(this.sets, this.version), { "content-type": "application/xml" }];
    const hasToken = headers["x-csrf-token"] === this.#csrfToken && headers.cookie === `session=${this.#csrfToken}`;
    if (this.csrf && method !== "GET" && !hasToken) return [403, "CSRF token validation failed", { "x-csrf-token": "Required" }];
    try {
      const [, name, predicate] = /^\/service\.svc\/(\w+)(?:\((.*)\))?$/s.exec(path) ?? [];
      if (!Object.hasOwn(this.sets, name)) throw new BadRequest(`Resource not found for the segment '${name}'`, 404);
      if (!headers.accept?.includes("json")) throw new BadRequest("Only JSON is served", 406);
      const set = this.sets[name];
      if (predicate !== undefined) return this.#entity(method, set, this.#find(set, predicate), url, body);
      if (method === "GET") return [200, this.#page(name, set, url)];
      const entity = this.#received(set, body);
      if (set.entities.some((other) => set.keys.every((key) => other[key] === entity[key]))) throw new BadRequest("The entity exists already", 409);
      set.entities.push(entity);
      return [201, this.#single(set, entity, url)];
    } catch ({ status = 400, message }) {
      const error = { code: String(status), message: this.version === 4 ? message : { lang: "en", value: message } };
      return [status, JSON.stringify({ error })];
    }
  }

  #entity(method, set, entity, url, body) {
    if (method === "GET") return [200, this.#single(set, entity, url)];
    if (method === "DELETE") set.entities.splice(set.entities.indexOf(entity), 1);
    else if (method === (this.version === 4 ? "PATCH" : "MERGE")) Object.assign(entity, this.#received(set, body));
    else throw new BadRequest(`${method} is not allowed`, 405);
    return [204, ""];
  }

  #find({ keys, types, entities }, predicate) {
    const parts = Array.from(predicate.matchAll(/(?:(\w+)=)?((?:'[^']*'|[^,'])+)/g), ([, name = keys[0], literal]) => [name, readLiteral(literal, types[name], this.version)]);
    if (parts.length !== keys.length) throw new BadRequest("The key is not complete");
    const found = entities.find((entity) => parts.every(([name, value]) => String(entity[name]) === String(value)));
    if (found === undefined) throw new BadRequest("Resource not found", 404);
    return found;
  }

  #page(name, set, url) {
    const query = url.searchParams;
    const found = set.entities.filter(query.has("$filter") ? compileFilter(query.get("$filter"), set.types, this.version) : () => true);
    for (const order of query.get("$orderby")?.split(",").reverse() ?? []) {
      const [property, direction] = order.split(" ");
      const rank = (entity) => (isExact(set.types[property]) ? Number(entity[property]) : entity[property]);
      found.sort((a, b) => (direction === "desc" ? -1 : 1) * (Number(rank(a) > rank(b)) - Number(rank(a) < rank(b))));
    }
    const start = Number(query.get("$skiptoken"));
    const last = Math.min(found.length, Number(query.get("$top") ?? Infinity));
    const end = Math.min(start + this.pageSize, last);
    const items = `[${found.slice(start, end).map((entity) => this.#written(set, entity, url)).join(",")}]`;
    const link = `${name}?${new URLSearchParams({ ...Object.fromEntries(query), $skiptoken: end }).toString()}`;
    if (this.version === 2) return `{"d":{"results":${items}${end < last ? `,"__next":"${url.origin}${ROOT}/${link}"` : ""}}}`;
    return `{"@odata.context":"$metadata#${name}","value":${items}${end < last ? `,"@odata.nextLink":"${link}"` : ""}}`;
  }

  #single(set, entity, url) {
    return this.version === 4 ? this.#written(set, entity, url) : `{"d":${this.#written(set, entity, url)}}`;
  }

  #written({ types }, entity, url) {
    const members = (url.searchParams.get("$select")?.split(",") ?? Object.keys(types)).map((name) => {
      const [value = null, type] = [entity[name], types[name]];
      if (type === undefined) throw new BadRequest(`There is no property '${name}'`);
      if (value !== null && this.version === 4 && isExact(type)) return `"${name}":${value}`;
      return `"${name}":${value !== null && this.version === 2 && isMoment(type) ? `"\\/Date(${Date.parse(value)})\\/"` : JSON.stringify(value)}`;
    });
    return `{${[...(this.version === 2 ? ['"__metadata":{"type":"StandIn"}'] : []), ...members].join(",")}}`;
  }

  #received({ types }, body) {
    // Numbers are marked as texts first, so that none loses a digit.
    const marked = body.replace(/"(?:[^"\\]|\\.)*"|(-?\d[\d.eE+-]*)/g, (token, digits) => (digits === undefined ? token : `{"digits":"${digits}"}`));
    const stored = (name, value) => {
      const type = types[name];
      if (type === undefined) throw new BadRequest(`There is no property '${name}'`);
      if (value === null) return null;
      const ticks = /^\/Date\((-?\d+)\)\/$/.exec(value);
      if (type === "DateTime" && ticks !== null) return new Date(Number(ticks[1])).toISOString();
      const isNumber = /^Int(16|32)$/.test(type) || (this.version === 4 && (isExact(type) || type === "Double"));
      if (type === "DateTime" || isNumber !== (value.digits !== undefined)) throw new BadRequest(`${name} is not written as an Edm.${type}`);
      return isExact(type) ? (value.digits ?? value) : isNumber || type === "Double" ? Number(value.digits ?? value) : value;
    };
    return Object.fromEntries(Object.entries(JSON.parse(marked)).map(([name, value]) => [name, stored(name, value)]));
  }
}

/**
 * Starts a service on a free loopback port, and gives it with its `url`, `sets` and `close()`. `sets` is like
 * `{ Products: { key: "ProductID", types: { UnitPrice: "Decimal" }, entities: [...] } }`: a type that is left out follows from the
 * values; decimals and Int64 are given as texts, and dates in ISO 8601. With `csrf`, writes need a token, as with SAP.
 */
export async function startOData(options) {
  const service = new Service(options);
  async function serve(request, response) {
    const url = new URL(request.url, `http://${request.headers.host}`);
    const [status, body, headers] = service.answer(request, url, await text(request));
    response.writeHead(status, { "content-type": "application/json;charset=utf-8", ...headers }).end(body);
  }
  const server = createServer((request, response) => void serve(request, response).catch(() => response.destroy()));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  return Object.assign(service, {
    port,
    url: `http://127.0.0.1:${port}${ROOT}`,
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  });
}
