export { type Host, serve, type ServeOptions } from "../host/serve.js";
