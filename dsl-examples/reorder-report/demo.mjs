import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { simpleParser } from "mailparser";
import { startOData } from "../stand-ins/odata.mjs";

/** An OData service with the `products.json` and `suppliers.json` of a folder. */
export async function startStandIns({ data = join(import.meta.dirname, "data"), pageSize = 5, version = 2 } = {}) {
  const entities = (file) => JSON.parse(readFileSync(join(data, file), "utf8"));
  const sets = {
    Products: { key: "ProductID", types: { UnitPrice: "Decimal" }, entities: entities("products.json") },
    Suppliers: { key: "SupplierID", entities: entities("suppliers.json") },
  };
  const service = await startOData({ sets, pageSize, version });
  return { service, env: { ODATA_URL: service.url }, close: () => service.close() };
}

export async function demonstrate(stage, { service }) {
  stage.say("Under `flowc serve` this runs every morning. Run it now:");
  await stage.run("reorder-report.flow", "ReorderReport");
  stage.say("The OData service was asked for:");
  stage.show(service.requests.join("\n"));
  for (const file of readdirSync(stage.path("out/mail"))) {
    const { to, subject, attachments } = await simpleParser(stage.read("out/mail", file));
    stage.say(`out/mail/${file} is to ${to.text}, says "${subject}", and has ${attachments[0].filename}:`);
    stage.show(attachments[0].content.toString());
  }
}
