import { readFileSync } from "node:fs";
import { startAgency } from "../stand-ins/agency.mjs";
import { startOrg } from "../support/org.mjs";

/** An activation, another driver's deactivation, and the first driver's new address. */
export const changes = JSON.parse(readFileSync(new URL("account-changes.json", import.meta.url), "utf8"));

/** Salesforce, and an agency whose checks take `CHECK_SECONDS`. */
export async function startStandIns({ seconds = Number(process.env.CHECK_SECONDS ?? 1) } = {}) {
  const [{ org, env }, agency] = await Promise.all([startOrg(), startAgency({ seconds })]);
  return {
    org,
    agency,
    env: { ...env, SF_EVENTS_URL: org.eventsUrl, AGENCY_URL: agency.url },
    close: () => Promise.all([org.close(), agency.close()]),
  };
}

/** Where the example is run by hand, publishes the changes once it listens. */
export function playAlong({ org }) {
  const timer = setInterval(() => {
    if (org.events.subscribers.size === 0) return;
    clearInterval(timer);
    for (const change of changes) org.insert("AccountChanged__e", change);
  }, 1000).unref();
}

export async function demonstrate(stage, { org }) {
  const [activation, ...later] = changes;
  await stage.run("database.flow", "CreateTable");

  stage.say("Serve all four processes. Salesforce activates a driver, whose background is then checked.");
  const first = await stage.serve(["."]);
  org.insert("AccountChanged__e", activation);
  await first.logged(/passed the check/);
  await first.logged(/^kept /, 2);
  await first.stop();

  stage.say("While nothing runs, Salesforce publishes two more changes. They arrive when the service is back.");
  for (const change of later) org.insert("AccountChanged__e", change);
  const second = await stage.serve(["."]);
  await second.logged(/^stored /, 2);
  await second.logged(/^kept /, 2);
  await second.stop();

  stage.say("The first driver has moved, and has kept the result of the check.");
  await stage.run("database.flow", "ListDrivers");
  stage.say("The three queues were made on first use.");
  await stage.flowc(["queue", "list"]);
}
