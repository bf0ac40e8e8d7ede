export async function demonstrate(stage) {
  stage.say("orders.csv holds:");
  stage.show(stage.read("orders.csv"));
  stage.say("Bill them.");
  await stage.run("billing.flow", "Bill", { input: "orders.csv" });
  stage.say("A bad row is named, the others go on, and the run fails.");
  await stage.run("billing.flow", "Bill", { input: "mistyped.csv" }, { status: 1 });
}
