const PROGRAM = "account-queue.flow";

export async function demonstrate(stage) {
  stage.say("Send two of the files to the queue, and delete them.");
  await stage.run(PROGRAM, "SendAccounts", { pattern: "north-*.json", deleteAfter: true });

  stage.say("SQLite has no password to get wrong, so here the table is missing. Each message is tried seven times.");
  const failing = await stage.serve([PROGRAM]);
  await failing.logged(/accounts\.dead/, 2);
  await failing.stop();

  stage.say("An operator looks into the dead letter queue.");
  await stage.flowc(["queue", "list"]);
  const [{ id }] = await stage.json(["queue", "show", "accounts.dead"]);
  await stage.flowc(["queue", "show", "accounts.dead", id]);

  stage.say("Mend the database, and send the messages again.");
  await stage.run("database.flow", "CreateTable");
  await stage.flowc(["queue", "resend", "accounts.dead", "--all"]);
  const mended = await stage.serve([PROGRAM]);
  await mended.logged(/^stored message/, 2);
  await mended.stop();

  stage.say("The rows are there, once.");
  await stage.run("database.flow", "ListAccounts");
}
