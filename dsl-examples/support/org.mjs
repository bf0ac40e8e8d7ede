import { startSalesforce } from "../stand-ins/salesforce.mjs";

/** An empty Salesforce org, and the variables that lead an example to it. */
export async function startOrg() {
  const org = await startSalesforce();
  const env = { SF_URL: org.url, SF_CLIENT_ID: org.clientId, SF_CLIENT_SECRET: org.clientSecret };
  return { org, env, close: () => org.close() };
}

/** Some fields of an object's records, as JSON Lines. */
export const recordsOf = (org, object, fields) => org.records(object).map((record) => JSON.stringify(record, fields)).join("\n");
