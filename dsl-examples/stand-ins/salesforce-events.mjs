// The event bus of the Salesforce stand-in, and its Pub/Sub API: gRPC, with Avro payloads.
import { promisify } from "node:util";
import grpc from "@grpc/grpc-js";
import loader from "@grpc/proto-loader";
import avro from "avsc";

const MOST_OUTSTANDING = 100;
const DIFF_FROM_LENGTH = 1000;

/** A message whose fields are numbered in order. */
const message = (fields) => ({
  fields: Object.fromEntries(
    Object.entries(fields).map(([name, type], index) => [name, { id: index + 1, type: type.replace("[]", ""), rule: type.endsWith("[]") ? "repeated" : undefined }]),
  ),
});

const PROTOCOL = {
  TopicRequest: message({ topicName: "string" }),
  TopicInfo: message({ topicName: "string", tenantGuid: "string", canPublish: "bool", canSubscribe: "bool", schemaId: "string" }),
  SchemaRequest: message({ schemaId: "string" }),
  SchemaInfo: message({ schemaJson: "string", schemaId: "string" }),
  ProducerEvent: message({ id: "string", schemaId: "string", payload: "bytes" }),
  ConsumerEvent: message({ event: "ProducerEvent", replayId: "bytes" }),
  FetchRequest: message({ topicName: "string", replayPreset: "int32", replayId: "bytes", numRequested: "int32" }),
  FetchResponse: message({ events: "ConsumerEvent[]", latestReplayId: "bytes", rpcId: "string", pendingNumRequested: "int32" }),
  PubSub: {
    methods: {
      GetTopic: { requestType: "TopicRequest", responseType: "TopicInfo" },
      GetSchema: { requestType: "SchemaRequest", responseType: "SchemaInfo" },
      Subscribe: { requestType: "FetchRequest", responseType: "FetchResponse", requestStream: true, responseStream: true },
    },
  },
};

const AVRO_TYPES = { boolean: "boolean", int: "int", double: "double", currency: "double", percent: "double", date: "long", datetime: "long" };
const DOCS = { date: "DateOnly", datetime: "DateTime" };
const avroField = (name, { type }) => ({ name, type: ["null", AVRO_TYPES[type] ?? "string"], doc: `Data:${DOCS[type] ?? "Text"}`, default: null });
const avroValue = (value, { type }) => (value != null && type in DOCS ? Date.parse(value) : value);
const texts = { type: "array", items: "string" };
const bitmap = (indexes) => `0x${indexes.reduce((bits, index) => bits | (1n << BigInt(index)), 0n).toString(16)}`;

const HEADER = {
  type: "record",
  name: "ChangeEventHeader",
  fields: [
    { name: "entityName", type: "string" },
    { name: "recordIds", type: texts },
    { name: "changeType", type: { type: "enum", name: "ChangeType", symbols: ["CREATE", "UPDATE", "DELETE", "UNDELETE"] } },
    { name: "commitTimestamp", type: "long" },
    ...["nulledFields", "diffFields", "changedFields"].map((name) => ({ name, type: texts })),
  ],
};

function schemaOf(object, fields) {
  if (object.endsWith("__e")) {
    const own = [{ name: "CreatedDate", type: "long", doc: "CreatedDate:DateTime" }, { name: "CreatedById", type: "string" }];
    return { type: "record", name: object, fields: [...own, ...fields.map((field) => avroField(field.name, field))] };
  }
  const all = [{ name: "ChangeEventHeader", type: HEADER }];
  for (const field of fields) {
    const [name, part] = field.compound ?? [field.name];
    if (part === undefined) all.push(avroField(name, field));
    else if (all.at(-1).name === name) all.at(-1).type[1].fields.push(avroField(part, field));
    else all.push({ name, type: ["null", { type: "record", name, fields: [avroField(part, field)] }], default: null });
  }
  return { type: "record", name: `${object}Change`, fields: all };
}

function bitmapsOf(fields, schema) {
  const indexIn = (record, name) => record.fields.findIndex((field) => field.name === name);
  const groups = new Map();
  for (const field of fields) {
    const [name, part] = field.compound ?? [field.name];
    const index = indexIn(schema, name);
    const [prefix, bit] = part === undefined ? ["", index] : [`${index}-`, indexIn(schema.fields[index].type[1], part)];
    groups.set(prefix, [...(groups.get(prefix) ?? []), bit]);
  }
  return Array.from(groups, ([prefix, bits]) => prefix + bitmap(bits));
}

function changeEvent({ object, changeType, record, before, time }, fields, schema) {
  const changed = changeType === "DELETE" ? [] : fields.filter(({ name }) => record[name] !== (before?.[name] ?? null));
  const diffs = changed.filter(({ name }) => before?.[name]?.length >= DIFF_FROM_LENGTH && record[name] !== null);
  const event = {
    ChangeEventHeader: {
      entityName: object,
      recordIds: [record.Id],
      changeType,
      commitTimestamp: time,
      changedFields: bitmapsOf(changeType === "UPDATE" ? changed : [], schema),
      nulledFields: bitmapsOf(changed.filter(({ name }) => record[name] === null), schema),
      diffFields: bitmapsOf(diffs, schema),
    },
  };
  for (const field of changed) {
    const value = diffs.includes(field) ? "--- \n+++ 0\n@@ -1,1 +1,1 @@\n" : avroValue(record[field.name], field);
    if (field.compound === undefined) event[field.name] = value;
    else (event[field.compound[0]] ??= {})[field.compound[1]] = value;
  }
  return event;
}

const replayBytes = (number) => Buffer.from(number.toString(16).padStart(16, "0"), "hex");

function grpcError(code, reason, details) {
  const metadata = new grpc.Metadata();
  metadata.set("error-code", `sfdc.platform.eventbus.grpc.${reason}`);
  return { code: grpc.status[code], details, metadata };
}

/** Retains an org's events, and serves them to subscribers. */
export class EventBus {
  subscribers = new Set();
  #events = [];
  #latest = 100;
  #expiredUpTo = 0;
  #topics = new Map();
  #server = new grpc.Server();

  /** `isLoggedIn(token, tenant)` says whether a call's metadata is good. */
  constructor(store, isLoggedIn) {
    this.isLoggedIn = isLoggedIn;
    for (const object of Object.keys(store.objects)) {
      const topic = object.endsWith("__e") ? `/event/${object}` : `/data/${object.replace(/__c$/, "__")}ChangeEvent`;
      const fields = store.fields(object).slice(1);
      const schema = schemaOf(object, fields);
      this.#topics.set(topic, { object, fields, schema, type: avro.Type.forSchema(schema) });
    }
  }

  /** Takes a platform event, or a change to a record. Replay ids have gaps. */
  add(object, changeType, record, before, time = Date.now()) {
    this.#events.push({ object, changeType, record, before, time, replayId: (this.#latest += 3) });
    for (const subscriber of this.subscribers) setImmediate(() => this.#deliver(subscriber));
  }

  /** Forgets every event so far, as 72 hours would. */
  expire() {
    this.#events = [];
    this.#expiredUpTo = this.#latest;
  }

  /** Sends each idle subscriber the empty response that carries the latest replay id. */
  keepAlive() {
    for (const subscriber of this.subscribers) {
      this.#deliver(subscriber);
      if (subscriber.credit > 0) subscriber.call.write({ latestReplayId: replayBytes(this.#latest), pendingNumRequested: subscriber.credit });
    }
  }

  /** Ends every stream with an error. */
  interrupt(error = grpcError("UNAVAILABLE", "service.unavailable", "The service is unavailable")) {
    for (const { call } of this.subscribers) call.emit("error", error);
    this.subscribers.clear();
  }

  /** Starts serving, and gives the port. */
  listen() {
    const definitions = loader.fromJSON({ nested: { eventbus: { nested: { v1: { nested: PROTOCOL } } } } }, { defaults: true });
    const unary = (topicOf, answer) => (call, reply) => {
      const error = this.#refusal(call, topicOf(call.request));
      reply(error, error ? undefined : answer(topicOf(call.request)));
    };
    this.#server.addService(definitions["eventbus.v1.PubSub"], {
      GetTopic: unary(({ topicName }) => topicName, (topicName) => ({ topicName, canSubscribe: true, schemaId: topicName })),
      GetSchema: unary(({ schemaId }) => schemaId, (schemaId) => ({ schemaId, schemaJson: JSON.stringify(this.#topics.get(schemaId).schema) })),
      Subscribe: (call) => this.#subscribe(call),
    });
    return promisify(this.#server.bindAsync.bind(this.#server))("127.0.0.1:0", grpc.ServerCredentials.createInsecure());
  }

  close() {
    this.#server.forceShutdown();
  }

  #refusal({ metadata }, topic) {
    const [token, tenant, instance] = ["accesstoken", "tenantid", "instanceurl"].map((name) => metadata.get(name)[0]);
    if (!instance || !this.isLoggedIn(token, tenant)) return grpcError("UNAUTHENTICATED", "service.auth.error", "An authentication exception occurred");
    return this.#topics.has(topic) ? null : grpcError("NOT_FOUND", "topic.not.found", `No such topic exists: ${topic}`);
  }

  #subscribe(call) {
    let subscriber;
    call.on("cancelled", () => this.subscribers.delete(subscriber));
    call.on("data", ({ topicName, replayPreset, replayId, numRequested }) => {
      if (subscriber === undefined) {
        const after = [this.#latest, this.#expiredUpTo, parseInt(replayId.toString("hex"), 16)][replayPreset];
        const isRetained = after >= this.#expiredUpTo && after <= this.#latest;
        const error = this.#refusal(call, topicName) ?? (isRetained ? null : grpcError("INVALID_ARGUMENT", "subscription.fetch.replayid.corrupted", "The Replay ID validation failed"));
        if (error) return void call.emit("error", error);
        this.subscribers.add((subscriber = { call, topicName, after, credit: 0 }));
      }
      subscriber.credit = Math.min(subscriber.credit + numRequested, MOST_OUTSTANDING);
      this.#deliver(subscriber);
    });
  }

  #deliver(subscriber) {
    const { object, fields, schema, type } = this.#topics.get(subscriber.topicName);
    const due = this.#events.filter((event) => event.object === object && event.replayId > subscriber.after).slice(0, subscriber.credit);
    if (due.length === 0 || !this.subscribers.has(subscriber)) return;
    const events = due.map((event) => {
      const values = Object.fromEntries(fields.map((field) => [field.name, avroValue(event.record[field.name], field)]));
      const payload = object.endsWith("__e") ? { CreatedDate: event.time, CreatedById: "005000000000001AAA", ...values } : changeEvent(event, fields, schema);
      return { event: { schemaId: subscriber.topicName, payload: type.toBuffer(payload) }, replayId: replayBytes(event.replayId) };
    });
    subscriber.after = due.at(-1).replayId;
    subscriber.credit -= due.length;
    subscriber.call.write({ events, latestReplayId: events.at(-1).replayId, pendingNumRequested: subscriber.credit });
  }
}
