/** What generated code imports for a `mail` connection. */
export { mail, type MailOptions } from "../connectors/mail/connector.js";
export type { Mail } from "../connectors/mail/message.js";
