/** The server for a project that has no flowc of its own. */
import { startServer } from "../../../compiler/lsp/server.js";

startServer({ stdio: true });
