import { writeFileSync } from "node:fs";

export async function demonstrate(stage) {
  stage.say("Read a payment file, and check its control totals.");
  await stage.run("payments.flow", "Verify", { input: "received.ach" });

  stage.say("With one digit of an amount changed, it no longer balances.");
  writeFileSync(stage.path("altered.ach"), stage.read("received.ach").replace("0000009999", "0000019999"));
  await stage.run("payments.flow", "Verify", { input: "altered.ach" }, { status: 1 });

  stage.say("Write a file that pays three invoices, and check that too.");
  await stage.flowc(["run", "payments.flow", "Pay", "--param", "input=invoices.csv", "--param", "effective=2026-03-16", "--output", "out/pay.ach"]);
  stage.show(stage.read("out/pay.ach"));
  await stage.run("payments.flow", "Verify", { input: "out/pay.ach" });
}
