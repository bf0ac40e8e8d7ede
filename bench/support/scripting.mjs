// What the hand-written scripts share: the usual way to stream CSV and JSON Lines in Node.
import { once } from "node:events";
import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";

/** Calls back with each row of a CSV file, as an object. */
export async function eachCsvRow(path, onRow) {
  const { default: Papa } = await import("papaparse");
  await new Promise((complete, error) =>
    Papa.parse(createReadStream(path, "utf8"), {
      header: true,
      skipEmptyLines: true,
      step: ({ data }) => onRow(data),
      complete,
      error,
    }),
  );
}

/** Writes what a function makes of each line of a JSON Lines file. */
export async function mapJsonLines(path, out, convert) {
  for await (const line of createInterface({ input: createReadStream(path), crlfDelay: Infinity })) {
    const text = convert(JSON.parse(line));
    if (!out.write(typeof text === "string" ? text : await text)) await once(out, "drain");
  }
}

/** Node-RED's CSV node, reading a whole file or writing one. */
export const csvNode = (columns = "") => ({
  type: "csv",
  spec: "rfc",
  sep: ",",
  hdrin: true,
  hdrout: "all",
  multi: "mult",
  ret: "\\n",
  temp: columns,
  skip: "0",
  strings: false,
  include_empty_strings: true,
});
