import { recordsOf } from "../support/org.mjs";
import { until } from "../support/stage.mjs";

export { startOrg as startStandIns } from "../support/org.mjs";

export async function demonstrate(stage, { org }) {
  stage.say("Fill the staging table. Request 17 has three rows, and one of them has no name.");
  await stage.run("database.flow", "Stage", { input: "staged.csv" });
  const host = await stage.serve(["account-migration.flow"]);
  const headers = { authorization: `Bearer ${stage.read(".flowc/token").trim()}` };

  const body = JSON.stringify({ requestId: 17, linkId: "3f2b8c1e-7a54-4d09-b6e3-5c1d2e9f8a70" });
  stage.say(`Another system starts the process: POST /processes/MigrateAccounts/runs ${body}`);
  const started = await (await fetch(`${host.url}/processes/MigrateAccounts/runs`, { method: "POST", headers, body })).json();
  stage.show(JSON.stringify(started));

  stage.say(`Later it asks how the run went: GET /runs/${started.id}`);
  const run = await until(async () => {
    const answer = await (await fetch(`${host.url}/runs/${started.id}`, { headers })).json();
    return answer.status !== "running" && answer;
  });
  stage.show(JSON.stringify({ status: run.status, parameters: run.parameters, done: run.done, failed: run.failed }));
  stage.say("The service has logged:");
  await host.stop();

  stage.say("Salesforce now holds:");
  stage.show(recordsOf(org, "Account", ["Id", "Name", "AccountNumber", "Phone", "Type"]));
  stage.say("Each row of the request has its new id, or the error.");
  await stage.run("database.flow", "ListOutcomes");
}
