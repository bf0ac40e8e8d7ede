/** `flowc/runtime/salesforce` */
export { salesforce } from "../connectors/salesforce/connector.js";
export { type ListenOptions, SalesforceEvent } from "../connectors/salesforce/listen.js";
export { clientCredentials, jwt, type Login, refreshToken } from "../connectors/salesforce/login.js";
export type {
  FieldDescription,
  ObjectDescription,
  SalesforceOptions,
  SalesforceSession,
} from "../connectors/salesforce/session.js";
