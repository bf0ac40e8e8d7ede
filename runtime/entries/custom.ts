export { customConnector, type CustomSession } from "../connectors/custom.js";
