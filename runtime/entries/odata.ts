/** `flowc/runtime/odata` */
export { basic, bearer, header, oauth2 } from "../connectors/http/auth.js";
export { type ChangeOptions, type EntityOptions, odata, type QueryOptions } from "../connectors/odata/connector.js";
export type { ODataOptions, ODataSession } from "../connectors/odata/session.js";
