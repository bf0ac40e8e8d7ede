/** `Date` as scripts get it: its local zone is UTC, so that no result depends on the machine. */

const ISO_DATE = /^\d{4}(-\d\d){0,2}$/;
const ISO_DATETIME = /^\d{4}-\d\d-\d\dT[\d:.]+$/;
const NAMES_ZONE = /\b(?:UTC?|GMT|[ECMP][SD]T)\b|:\d\d(?:\.\d+)?\s*(?:Z|[-+]\d)/i;

function parse(given: unknown): number {
  const text = String(given).trim();
  if (ISO_DATE.test(text) || NAMES_ZONE.test(text)) return Date.parse(text);
  return Date.parse(ISO_DATETIME.test(text) ? `${text}Z` : `${text} UTC`);
}

function timeOf(values: unknown[]): number {
  if (values.length > 1) return Date.UTC(...(values as [number, number]));
  if (values.length === 0) return Date.now();
  return typeof values[0] === "string" ? parse(values[0]) : Number(values[0]);
}

class UtcDate extends Date {
  static override parse = parse;

  constructor(...values: unknown[]) {
    super(timeOf(values));
  }

  override getTimezoneOffset(): number {
    return 0;
  }

  getYear(): number {
    return this.getUTCFullYear() - 1900;
  }

  override toDateString(): string {
    return this.toUTCString().replace(/^(\w+), (\d+) (\w+) (\S+) .*/, "$1 $3 $2 $4");
  }

  override toTimeString(): string {
    return this.toUTCString().replace(/.* (\S+) GMT$/, "$1 GMT+0000 (UTC)");
  }

  override toString(): string {
    return Number.isNaN(this.getTime()) ? super.toString() : `${this.toDateString()} ${this.toTimeString()}`;
  }
}

const methods = UtcDate.prototype as unknown as Record<string, unknown>;
for (const name of Object.getOwnPropertyNames(Date.prototype)) {
  if (/^[gs]etUTC/.test(name)) methods[name.replace("UTC", "")] = methods[name];
  if (!name.startsWith("toLocale")) continue;
  const local = methods[name] as Date["toLocaleString"];
  methods[name] = function inUtc(this: Date, locale = "en-US", options?: Intl.DateTimeFormatOptions): string {
    return local.call(this, locale, { timeZone: "UTC", ...options });
  };
}

/** Like `Date`, it gives the present as text when called without `new`. */
export const ScriptDate = new Proxy(UtcDate, { apply: () => new UtcDate().toString() });
