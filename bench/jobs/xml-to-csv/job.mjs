import { readFileSync } from "node:fs";
import { csvNode } from "../../support/scripting.mjs";

export const title = "XML to CSV";
export const format = "csv";

const columns =
  "ProductID ProductName CategoryID QuantityPerUnit UnitPrice UnitsInStock ReorderLevel SupplierID CompanyName ContactName ContactTitle Address PostalCode Country Phone".split(
    " ",
  );

export const inputs = {
  input: {
    file: "products.xml",
    head: '<?xml version="1.0" encoding="UTF-8"?>\n<Products>\n',
    record(id, random) {
      const product = [
        id,
        `${random.title()} ${random.word()}`,
        1 + random.below(8),
        `${1 + random.below(48)} boxes`,
        random.money(),
        random.below(100),
        random.below(100),
      ];
      const company = `${random.title()} ${random.pick(["Ltd", "Traders", "Foods", "&amp; Sons"])}`;
      const address = `${1 + random.below(200)} ${random.title()} Road${random.pick(["", "", "", ", Unit 4"])}`;
      const supplier = [
        1 + random.below(500),
        company,
        `${random.title()} ${random.title()}`,
        "Sales Manager",
        address,
        `0${1000 + random.below(9000)}`,
        random.place(),
        `(555) 01${10 + random.below(90)}`,
      ];
      return `<Product>${[...product, ...supplier].map((value, index) => `<${columns[index]}>${value}</${columns[index]}>`).join("")}</Product>\n`;
    },
    tail: "</Products>\n",
  },
};

const isLow = (product) => Number(product.UnitsInStock) < Number(product.ReorderLevel);

export async function script(out, input) {
  const [{ XMLParser }, { default: Papa }] = await Promise.all([import("fast-xml-parser"), import("papaparse")]);
  const { Products } = new XMLParser({ parseTagValue: false }).parse(readFileSync(input, "utf8"));
  out.write(Papa.unparse(Products.Product.filter(isLow), { columns, newline: "\n" }));
}

export const nodeRed = {
  nodes: ([read], work) => [read, { type: "xml", property: "payload" }, work, csvNode(columns.join())],
  work: ({ payload }) =>
    payload.Products.Product.filter(isLow).map((product) =>
      Object.fromEntries(columns.map((column) => [column, product[column][0]])),
    ),
};

const cell = (column) =>
  column === "Address" ? `"<xsl:value-of select="${column}"/>"` : `<xsl:value-of select="${column}"/>`;

export const xslt = `<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:output method="text" encoding="UTF-8"/>
  <xsl:template match="/">
    <xsl:text>${columns.join()}&#10;</xsl:text>
    <xsl:for-each select="Products/Product[number(UnitsInStock) &lt; number(ReorderLevel)]">${columns.map(cell).join()}<xsl:text>&#10;</xsl:text></xsl:for-each>
  </xsl:template>
</xsl:stylesheet>`;
