import { posix } from "node:path";
import type { Module } from "../ir/declarations.js";
import type { Variable } from "../ir/expressions.js";
import type { Place, RecordType } from "../ir/types.js";
import { positionOf, type SourceFile, type Span } from "../syntax/source.js";
import { exportedName, firstFree, Names } from "./names.js";
import { plainName, quote } from "./text.js";

export interface EmitOptions {
  /** The folder of the output, from the project's root. */
  readonly out: string;
  /** The module that generated code imports as its runtime. */
  readonly runtime: string;
  /** Report each step's value to the run's observer. */
  readonly trace?: boolean;
  /** Export the `test` blocks too. */
  readonly tests?: boolean;
  /** Set to false to have every loop build its records. Tracing does so too. */
  readonly fuse?: boolean;
  /** Let worker threads help with large files. They import the module that the code ends up in, so that must do nothing else. */
  readonly threads?: boolean;
}

/** A name that the module imports. */
export interface Imported {
  readonly local: string;
  typeOnly: boolean;
}

/** Where a source file's output goes, from the project's root. A source above the root goes under `_`. */
export const outputPath = (source: string, out: string): string =>
  posix.join(out, source.replace(/(?<=^(\.\.\/)*)\.\.(?=\/)/g, "_").replace(/(\.flow)?$/, ".ts"));

/** What the code of one module needs around it: names, imports, constants and source positions. */
export class ModuleContext {
  readonly names = new Names();
  /** By module, then by exported name. */
  readonly imports = new Map<string, Map<string, Imported>>();
  /** Constants that are computed once, by their code. */
  readonly hoisted = new Map<string, string>();
  /** Records with no name that need a profile, by what they are. */
  readonly anonymous = new Map<string, { name: string; type: RecordType }>();
  /** Source positions by file, then by name. */
  readonly sites = new Map<SourceFile, Map<string, string>>();
  /** Gathered lists that are written as they are gathered, and so are documents in the output. */
  readonly writtenLists = new Set<Variable>();
  /** Gathered lists that are `Gathered` in the output, and may wait on disk. */
  readonly spilledLists = new Set<Variable>();
  /** The code of the loops that workers can run, by name. */
  readonly sharedLoops = new Map<string, string>();
  /** The constant that holds the source positions, once there is one. */
  sitesName: string | undefined;
  private readonly declared = new Map<string, string>();
  private readonly siteNames = new Map<string, string>();
  private readonly siteSuffixes = new Map<string, number>();
  private readonly takenSiteNames = new Set<string>();

  constructor(
    readonly module: Module,
    readonly options: EmitOptions,
  ) {
    for (const { name } of module.declarations) this.declared.set(name, this.names.declare(exportedName(name)));
  }

  get fuses(): boolean {
    return this.options.fuse !== false && !this.options.trace;
  }

  /** The local name of an export of the runtime. */
  runtime(name: string, entry?: string): string {
    return this.import(this.runtimeModule(entry), name, false);
  }

  runtimeType(name: string, entry?: string): string {
    return this.import(this.runtimeModule(entry), name, true);
  }

  /** The local name of a declaration of this file or another. */
  reference({ name, place }: { name: string; place: Place }, typeOnly = false): string {
    if (place.file.path === this.module.file.path) return this.declared.get(name)!;
    return this.import(this.specifier(outputPath(place.file.path, this.options.out)), exportedName(name), typeOnly);
  }

  /** The local name of an export of the user's own TypeScript. */
  script({ name, from, isPackage }: { name: string; from: string; isPackage: boolean }): string {
    return this.import(isPackage ? from : this.specifier(from), name, false, `${name}Script`);
  }

  /** The name of a constant with this code, which may use only the runtime. */
  hoist(wanted: string, code: string): string {
    let name = this.hoisted.get(code);
    if (name === undefined) this.hoisted.set(code, (name = this.names.declare(wanted)));
    return name;
  }

  /** The code for a source position. Its name says what is there, so that it stays the same when lines move. */
  site(wanted: string, file: SourceFile, span: Span, doing?: string): string {
    const { line, column } = positionOf(file, span.start);
    const position = `[${line}, ${column}${doing === undefined ? "" : `, ${quote(doing)}`}]`;
    let name = this.siteNames.get(file.path + position);
    if (name === undefined) {
      const base = plainName(wanted);
      let suffix: number;
      [name, suffix] = firstFree(base, (candidate) => this.takenSiteNames.has(candidate), this.siteSuffixes.get(base));
      this.siteSuffixes.set(base, suffix);
      this.takenSiteNames.add(name);
      this.siteNames.set(file.path + position, name);
      if (!this.sites.has(file)) this.sites.set(file, new Map());
      this.sites.get(file)!.set(name, position);
    }
    return `${(this.sitesName ??= this.names.declare("at"))}.${name}`;
  }

  private runtimeModule(entry: string | undefined): string {
    return entry === undefined ? this.options.runtime : `${this.options.runtime}/${entry}`;
  }

  private specifier(target: string): string {
    const folder = posix.dirname(outputPath(this.module.file.path, this.options.out));
    const relative = posix.relative(folder, target).replace(/\.([cm]?)tsx?$/, ".$1js");
    return relative.startsWith("../") ? relative : `./${relative}`;
  }

  private import(from: string, name: string, typeOnly: boolean, wanted = name): string {
    if (!this.imports.has(from)) this.imports.set(from, new Map());
    const names = this.imports.get(from)!;
    let imported = names.get(name);
    if (imported === undefined) names.set(name, (imported = { local: this.names.declare(wanted), typeOnly }));
    imported.typeOnly &&= typeOnly;
    return imported.local;
  }
}
