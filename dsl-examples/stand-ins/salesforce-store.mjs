// The records of the Salesforce stand-in, and the rules that an org holds them to.

/** A refusal, of one record or of a whole call. */
export class Refusal extends Error {
  constructor(code, message, { fields = [], status = 400 } = {}) {
    super(message);
    Object.assign(this, { code, fields, status });
  }
}

const text = (length, more) => ({ type: "string", length, ...more });

/** The objects that the examples use. A field with `compound` is a part of that field in change events. */
export const standardObjects = {
  Account: {
    Name: text(255, { required: true }),
    AccountNumber: text(40),
    Phone: { type: "phone", length: 40 },
    Type: { type: "picklist", length: 255 },
    Description: { type: "textarea", length: 32_000 },
    AnnualRevenue: { type: "currency", precision: 18, scale: 2 },
    NumberOfEmployees: { type: "int" },
    BillingStreet: text(255, { compound: ["BillingAddress", "Street"] }),
    BillingCity: text(40, { compound: ["BillingAddress", "City"] }),
    External_ID__c: text(40, { externalId: true }),
  },
  Contact: {
    LastName: text(80, { required: true }),
    Email: { type: "email", length: 80 },
    Birthdate: { type: "date" },
    AccountId: { type: "reference", referenceTo: "Account", relationshipName: "Account", childRelationship: "Contacts" },
  },
  Booking__c: {
    Booking_ID__c: text(40, { externalId: true }),
    Name: text(80),
    Email__c: { type: "email", length: 80 },
    Company__c: text(255),
  },
  AccountChanged__e: {
    Name__c: text(255),
    Phone__c: text(40),
    Active__c: text(40),
    recordId__c: text(18),
    BillingStreet__c: text(255),
    BillingCity__c: text(40),
    BillingState__c: text(80),
    BillingPostalCode__c: text(20),
  },
};

export const NUMERIC = new Set(["int", "double", "currency", "percent"]);
const FORMS = { date: /^\d{4}-\d\d-\d\d$/, datetime: /^\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:?\d\d)$/, time: /^[\d:.]+Z$/ };

/** The entry of an object whose name matches ignoring case, as every name in Salesforce does. */
const named = (object, name) => Object.entries(object).find(([key]) => key.toLowerCase() === String(name).toLowerCase());

/** A value as its field stores it. One of the wrong type fails the whole call. */
function stored(value, { name, type }) {
  if (value === null || value === "") return type === "boolean" ? false : null;
  const fits = NUMERIC.has(type)
    ? typeof value !== "boolean" && (type === "int" ? Number.isInteger : Number.isFinite)(Number(value))
    : type === "boolean"
      ? /^(true|false)$/.test(value)
      : typeof value !== "object" && (FORMS[type]?.test(value) ?? true);
  if (!fits) throw new Refusal("JSON_PARSER_ERROR", `Cannot deserialize instance of ${type} from value ${value} for ${name}`);
  if (type === "datetime") return new Date(value).toISOString().replace("Z", "+0000");
  return NUMERIC.has(type) ? Number(value) : type === "boolean" ? String(value) === "true" : String(value);
}

/** Holds the records. `onChange(object, changeType, record, before)` hears of each write. */
export class Store {
  #serial = 0;
  #tables = new Map();
  /** Records by external id, for each field that is one. */
  #keys = new Map();
  /** How many more times a write to the record with this external id or Id finds it locked. */
  locks = new Map();

  constructor(objects, onChange) {
    this.objects = objects;
    this.onChange = onChange;
  }

  object(name) {
    const found = named(this.objects, name);
    if (found === undefined) throw new Refusal("INVALID_TYPE", `sObject type '${name}' is not supported.`);
    return found[0];
  }

  fields(object) {
    return [{ name: "Id", type: "id", length: 18 }, ...Object.entries(this.objects[object]).map(([name, field]) => ({ name, ...field }))];
  }

  field(object, name) {
    if (name.toLowerCase() === "id") return { name: "Id", type: "id" };
    const found = named(this.objects[object], name);
    if (found === undefined) throw new Refusal("INVALID_FIELD", `No such column '${name}' on sobject of type ${object}`);
    return { name: found[0], ...found[1] };
  }

  /** The reference field behind a relationship's name, if there is one. */
  parentField(object, name) {
    return this.fields(object).find(({ relationshipName }) => relationshipName?.toLowerCase() === name.toLowerCase());
  }

  table(object) {
    if (!this.#tables.has(object)) this.#tables.set(object, new Map());
    return this.#tables.get(object);
  }

  find(object, field, value) {
    if (field === "Id") return this.table(object).get(String(value).slice(0, 15));
    return this.#keys.get(`${object}.${field}.${String(value).toLowerCase()}`);
  }

  /** The object that has a record with this id. */
  objectOf(id) {
    return Object.keys(this.objects).find((object) => this.find(object, "Id", id));
  }

  /** Given values under their fields' own names. A parent that is named by a field stays a nested object. */
  parse(object, given) {
    const values = {};
    for (const [name, value] of Object.entries(given)) {
      const reference = this.parentField(object, name);
      const field = reference ?? this.field(object, name);
      values[field.name] = reference === undefined ? stored(value, field) : value;
    }
    return values;
  }

  /** Carries out one record's `insert`, `update`, `upsert` or `delete`, or throws its refusal. */
  write(action, object, values, keyField = "Id") {
    const key = values[keyField];
    if (action === "insert" && key != null) throw new Refusal("INVALID_FIELD_FOR_INSERT_UPDATE", "cannot specify Id in an insert call", { fields: ["Id"] });
    if (action !== "insert" && key == null) throw new Refusal("MISSING_ARGUMENT", `${keyField} not specified`);
    if (this.locks.get(key) > 0) {
      this.locks.set(key, this.locks.get(key) - 1);
      throw new Refusal("UNABLE_TO_LOCK_ROW", "unable to obtain exclusive access to this record");
    }
    const before = action === "insert" ? undefined : this.find(object, keyField, key);
    if (before === undefined && (action === "update" || action === "delete")) throw new Refusal("ENTITY_IS_DELETED", "entity is deleted");
    const record = action === "delete" ? undefined : this.#checked(object, { ...before, ...values, Id: before?.Id });
    if (record !== undefined) record.Id ??= `${String(Object.keys(this.objects).indexOf(object) + 1).padStart(3, "0")}${String(++this.#serial).padStart(12, "0")}AAA`;
    if (!object.endsWith("__e")) this.#replace(object, before, record);
    this.onChange(object, before === undefined ? "CREATE" : record === undefined ? "DELETE" : "UPDATE", record ?? before, before);
    return { id: (record ?? before).Id, created: before === undefined };
  }

  describe(object) {
    const fields = this.fields(object).map((field) => ({
      name: field.name,
      label: field.name.replace(/__c$/, "").replaceAll("_", " "),
      type: field.type,
      length: field.length ?? 0,
      precision: field.precision ?? 0,
      scale: field.scale ?? 0,
      nillable: !field.required && field.type !== "id" && field.type !== "boolean",
      createable: field.type !== "id",
      updateable: field.type !== "id",
      defaultedOnCreate: field.type === "id" || field.type === "boolean",
      externalId: field.externalId ?? false,
      idLookup: field.type === "id" || (field.externalId ?? false),
      restrictedPicklist: field.values !== undefined,
      picklistValues: (field.values ?? []).map((value) => ({ value, label: value, active: true })),
      referenceTo: field.referenceTo === undefined ? [] : [field.referenceTo],
      relationshipName: field.relationshipName ?? null,
    }));
    return { name: object, label: object.replace(/__[ce]$/, ""), fields };
  }

  #replace(object, before, record) {
    if (record === undefined) this.table(object).delete(before.Id.slice(0, 15));
    else this.table(object).set(record.Id.slice(0, 15), record);
    for (const { name } of this.fields(object).filter(({ externalId }) => externalId)) {
      if (before?.[name] != null) this.#keys.delete(`${object}.${name}.${String(before[name]).toLowerCase()}`);
      if (record?.[name] != null) this.#keys.set(`${object}.${name}.${String(record[name]).toLowerCase()}`, record);
    }
  }

  #checked(object, record) {
    for (const field of this.fields(object).slice(1)) {
      const { name } = field;
      const refuse = (code, message) => new Refusal(code, message, { fields: [name] });
      const value = (record[name] ??= field.type === "boolean" ? false : null);
      if (value === null && field.required) throw refuse("REQUIRED_FIELD_MISSING", `Required fields are missing: [${name}]`);
      if (value === null) continue;
      if (field.referenceTo !== undefined) {
        const [by, key] = typeof value === "object" ? Object.entries(value).find(([part]) => part !== "attributes") : ["Id", value];
        record[name] = this.find(field.referenceTo, by, key)?.Id;
        if (record[name] === undefined) throw refuse("INVALID_FIELD", `Foreign key external ID: ${key} not found for field ${by} in entity ${field.referenceTo}`);
      }
      if (value.length > field.length) throw refuse("STRING_TOO_LONG", `${name}: data value too large (max length=${field.length})`);
      if (field.type === "email" && !/^[^\s@]+@[^\s@]+\.\w+$/.test(value)) throw refuse("INVALID_EMAIL_ADDRESS", `${name}: invalid email address: ${value}`);
      if (field.values?.includes(value) === false) throw refuse("INVALID_OR_NULL_FOR_RESTRICTED_PICKLIST", `bad value for restricted picklist field: ${value}`);
      if (field.externalId && ![undefined, record.Id].includes(this.find(object, name, value)?.Id)) throw refuse("DUPLICATE_VALUE", `duplicate value found: ${name}`);
    }
    return record;
  }
}
