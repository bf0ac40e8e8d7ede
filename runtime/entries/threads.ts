export { shareLoop } from "../threads/shared-loop.js";
