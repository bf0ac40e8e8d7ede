import { simpleParser } from "mailparser";
import { expect, test } from "vitest";
import { startStandIns } from "../../../dsl-examples/reorder-report/demo.mjs";
import { stageOf, started, type World } from "./world.js";

export function reorderReport(world: World) {
  test("reorder-report mails the products that are running out, and nothing if none is", async () => {
    const { service, env } = await started(startStandIns());
    const stage = stageOf("reorder-report", env);
    const mail = await world.mail(stage);
    const run = () => stage.run("reorder-report.flow", "ReorderReport", { manager: "boss@example.com" }, mail);

    await run();
    const { to, subject, attachments } = await simpleParser(mail.received()[0]);
    expect([to.text, subject, attachments[0].filename]).toEqual([
      "boss@example.com",
      "Products to reorder: 4",
      "reorder.csv",
    ]);
    expect(attachments[0].content.toString().split("\n")).toEqual([
      "ProductID;ProductName;CategoryID;QuantityPerUnit;UnitPrice;UnitsInStock;ReorderLevel;SupplierID;CompanyName;ContactName;ContactTitle;Address;PostalCode;Country;Phone",
      "2;Rye flour;1;25 kg sack;21.7500;6;15;1;Millrace Grain;Order desk;Wholesale;2 Weir Lane;YO1 7HH;UK;+44 1632 960001",
      "6;Crème de marrons;2;24 x 250 g;61.2000;0;12;3;Moulin des Noyers;Service commandes;Export;8 rue du Pressoir;07000;France;+33 1 99 00 00 01",
      '8;"Sea salt; coarse";3;20 x 500 g;17.8000;9;25;4;North Quay Provisions;Dispatch office;;Quay 5;;Ireland;+353 20 910 0001',
      "12;Herring in oil & dill;4;18 jars;33.3000;4;10;4;North Quay Provisions;Dispatch office;;Quay 5;;Ireland;+353 20 910 0001",
      "",
    ]);
    expect(service.requests.filter((request) => request.includes("/Products"))).toHaveLength(3);
    expect(service.requests.filter((request) => request.includes("/Suppliers"))).toHaveLength(4);

    for (const product of service.sets.Products.entities) product.UnitsInStock = product.ReorderLevel;
    expect((await run()).stderr).toContain("products to reorder: 0");
    expect(mail.received()).toHaveLength(1);
  });
}
