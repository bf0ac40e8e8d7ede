/** What the emitter uses of Prettier. The build packs it to load quickly: see scripts/precompile.mjs. */
export * as babel from "prettier/plugins/babel";
export * as estree from "prettier/plugins/estree";
export { format } from "prettier/standalone";
