/** Other ways in which people and spreadsheets spell a date. Only those whose form leaves no doubt about day and month count. */

const MONTHS = "january february march april may june july august september october november december".split(" ");

const FORMS = [
  /^(?<year>\d{4})(?<mark>[-/.])(?<month>\d\d?)\k<mark>(?<day>\d\d?)(?<rest>$|[ T].*)/,
  /^(?<day>\d\d?)\.?[ -]?(?<month>[a-z]{3,9})\.?,?[ -]?(?<year>\d{4})(?<rest>$|[ T].*)/i,
  /^(?<month>[a-z]{3,9})\.? (?<day>\d\d?),? (?<year>\d{4})(?<rest>$|[ T].*)/i,
];

function monthOf(text: string): number {
  return /^\d/.test(text) ? Number(text) : MONTHS.findIndex((name) => name.startsWith(text.toLowerCase())) + 1;
}

/** A text with its date spelt as in ISO 8601, if it starts with one. With `dateOnly`, a time of midnight after it is dropped. */
export function respelled(text: string, dateOnly: boolean): string | undefined {
  const parts = FORMS.map((form) => form.exec(text)?.groups).find((groups) => groups !== undefined);
  if (parts === undefined) return undefined;
  const rest = dateOnly ? parts.rest.replace(/^[ T]0?0:00(:00(\.0+)?)?$/, "") : parts.rest;
  return `${parts.year}-${String(monthOf(parts.month)).padStart(2, "0")}-${parts.day.padStart(2, "0")}${rest}`;
}
