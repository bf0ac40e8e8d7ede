import { readdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { changes, startStandIns } from "../../../dsl-examples/driver-onboarding/demo.mjs";
import { depthsOf, rowsOf, stageOf, started, type World } from "./world.js";

const [activation, deactivation, move] = changes;
const [FIRST, SECOND] = [activation.recordId__c, deactivation.recordId__c];
const TOPIC = "taxinyc/backoffice/driver";

export function driverOnboarding(world: World) {
  test("driver-onboarding checks a driver once, keeps the result, and misses nothing while it is down", async () => {
    const { org, agency, env } = await started(startStandIns({ seconds: world.checkSeconds }));
    const database = await world.database();
    const stage = stageOf("driver-onboarding", env, await world.broker(), database.env);
    const publish = (change) => org.insert("AccountChanged__e", change);
    // Each database spells an identity column in its own way.
    writeFileSync(
      stage.path("database.flow"),
      stage.read("database.flow").replace("driver_id integer", `driver_id ${database.identity}`),
    );
    await stage.run("database.flow", "CreateTable");

    const all = await stage.serve(["."]);
    const rival = await stage.serve(["background-check.flow"]);
    publish(activation);
    await all.logged(/passed the check/);
    await all.logged(/^kept /, 2);
    expect([await rival.stop(), await all.stop()]).toEqual([0, 0]);
    expect(agency.checks).toEqual([FIRST]);

    // First everything is down, and then only the subscribers are.
    publish(deactivation);
    const publisher = await stage.serve(["publish.flow"]);
    publish({ ...deactivation, BillingState__c: "New Jersey" });
    publish(move);
    await publisher.logged(/^published /, 3);
    expect(await publisher.stop()).toBe(0);
    expect(await depthsOf(stage)).toMatchObject({ drivers: 3, "background-checks": 0, analytics: 3 });

    const back = await stage.serve(["."]);
    await back.logged(/^stored /, 2);
    await back.logged(/^kept /, 3);
    expect(await back.stop()).toBe(0);

    const common = { rating: null, car_class: null, account_type: "driver", last_name: "Driver" };
    expect(await rowsOf(stage, "ListDrivers")).toEqual([
      {
        ...common,
        driver_id: 1,
        salesforce_id: FIRST,
        first_name: "Airport Shuttle",
        account_status: "active",
        background_status: "passed",
        billing_street: "9 Garage Lane",
        billing_city: "Brooklyn",
        billing_state: "NY",
        billing_postal_code: "11201",
      },
      {
        ...common,
        driver_id: 2,
        salesforce_id: SECOND,
        first_name: "Relief",
        account_status: "deactivated",
        background_status: "pending",
        billing_street: null,
        billing_city: "Hoboken",
        billing_state: "NJ",
        billing_postal_code: "07030",
      },
    ]);
    expect(agency.checks).toEqual([FIRST]);

    const [dead, ...others] = await stage.json(["queue", "show", "#DEAD_MSG_QUEUE", "--project", "."]);
    expect([dead.dead, others]).toMatchObject([{ queue: "drivers", attempts: 4, kind: "rejected" }, []]);
    expect(JSON.parse(dead.body)).toMatchObject({
      id: SECOND,
      name: { first: "Relief" },
      billing: { state: "New Jersey" },
    });

    const kept = readdirSync(stage.path("out/analytics"), { recursive: true }).filter((name) => name.endsWith(".json"));
    expect(kept.map(dirname).sort()).toEqual([
      `${TOPIC}/checked/v1/passed/${FIRST}`,
      `${TOPIC}/upserted/v1/salesforce/activated/${FIRST}`,
      `${TOPIC}/upserted/v1/salesforce/active/${FIRST}`,
      `${TOPIC}/upserted/v1/salesforce/deactivated/${SECOND}`,
      `${TOPIC}/upserted/v1/salesforce/deactivated/${SECOND}`,
    ]);
  });
}
