/** What the emitter uses of ts-morph. The build packs it to load quickly: see scripts/precompile.mjs. */
export { Project, type StatementStructures, StructureKind, VariableDeclarationKind } from "ts-morph";
