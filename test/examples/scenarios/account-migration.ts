import { expect, test } from "vitest";
import { startStandIns } from "../../../dsl-examples/account-migration/demo.mjs";
import { until } from "../../../dsl-examples/support/stage.mjs";
import { rowsOf, stageOf, started, type World } from "./world.js";

const linkId = "3f2b8c1e-7a54-4d09-b6e3-5c1d2e9f8a70";

export function accountMigration(world: World) {
  test("account-migration is started over HTTP, and writes each id or error back", async () => {
    const { org, env } = await started(startStandIns());
    const stage = stageOf("account-migration", env, (await world.database()).env, { FLOWC_TOKEN: "migration-token" });
    await stage.run("database.flow", "Stage", { input: "staged.csv" });
    const host = await stage.serve(["account-migration.flow"]);
    const headers = { authorization: "Bearer migration-token" };
    const start = (parameters, options = { headers }) =>
      fetch(`${host.url}/processes/MigrateAccounts/runs`, {
        method: "POST",
        body: JSON.stringify(parameters),
        ...options,
      });
    async function migrate(parameters) {
      const reply = await start(parameters);
      expect(reply.status).toBe(202);
      const { id } = await reply.json();
      return until(async () => {
        const run = await (await fetch(`${host.url}/runs/${id}`, { headers })).json();
        return run.status !== "running" && run;
      });
    }

    expect((await start({ requestId: 17, linkId }, {})).status).toBe(401);
    expect((await start({ requestId: "seventeen", linkId })).status).toBe(400);
    expect(await migrate({ requestId: 17, linkId: "42" })).toMatchObject({
      status: "failed",
      error: { message: "the link id 42 is not a UUID" },
    });
    expect(org.records("Account")).toEqual([]);

    const run = await migrate({ requestId: 17, linkId });
    expect(run).toMatchObject({ status: "succeeded", parameters: { requestId: 17, linkId } });
    expect(run.log.map(({ message }) => message)).toContain(`request 17, link ${linkId}`);
    const accounts = org.records("Account");
    expect(accounts).toMatchObject([
      { Name: "Millrace Grain", AccountNumber: "00101", Phone: "+44 1632 960001", Type: "Customer", BillingCity: null },
      { Name: "Café du Pont", AccountNumber: "00103", Phone: null, Type: "Prospect", AnnualRevenue: null },
    ]);

    expect((await migrate({ requestId: 17, linkId })).status).toBe("succeeded");
    expect(org.records("Account")).toHaveLength(2);
    expect(await host.stop()).toBe(0);
    expect(await rowsOf(stage, "ListOutcomes")).toEqual([
      { ID: 1, SalesforceID: accounts[0].Id, ErrorMessage: null },
      { ID: 2, SalesforceID: null, ErrorMessage: expect.stringContaining("REQUIRED_FIELD_MISSING") },
      { ID: 3, SalesforceID: accounts[1].Id, ErrorMessage: null },
      { ID: 4, SalesforceID: null, ErrorMessage: null },
    ]);
  });
}
