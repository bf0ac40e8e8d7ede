import { checkName } from "./names.js";
import type { Scope } from "./store.js";

/** A compiled wildcard pattern for file names. */
export interface Pattern extends Scope {
  matches(name: string): boolean;
}

/** As in a shell, a wildcard does not match the dot that starts a hidden name. */
const NOT_HIDDEN = "(?!(?<![^/])\\.)";
const CHARACTER = `(?:${NOT_HIDDEN}[^/])`;

function sourceOf(token: string): string {
  if (token === "?") return CHARACTER;
  if (token === "*") return `${NOT_HIDDEN}[^/]*`;
  if (!token.startsWith("**")) return `\\${token}`;
  return token.endsWith("/") ? "(?:[^/.][^/]*/)*" : `${NOT_HIDDEN}(?:${NOT_HIDDEN}.)*`;
}

function compile(pattern: string): RegExp {
  return new RegExp(`^${pattern.replace(/(?<![^/])\*{2,}\/|\*+|[?.+^$|()[\]{}]/g, sourceOf)}$`, "su");
}

/** Compiles a pattern in which `*` and `?` match within a folder, and `**` across folders. */
export function filePattern(pattern: string): Pattern {
  checkName(pattern, "a pattern");
  const prefix = /^[^*?]*/.exec(pattern)![0];
  const folder = prefix.slice(0, prefix.lastIndexOf("/") + 1);
  const parts = pattern.split("/");
  const crossing = parts.findIndex((part) => part.includes("**"));
  const levels = parts.slice(0, crossing < 0 ? -1 : crossing).map(compile);
  const namesHidden = crossing >= 0 && parts.slice(crossing, -1).some((part) => part.startsWith("."));
  const whole = compile(pattern);
  return {
    folder,
    prefix,
    deep: crossing >= 0 || pattern.includes("/", folder.length),
    matches: (name) => whole.test(name),
    enters(inner) {
      const names = inner.split("/");
      const last = names[names.length - 1];
      return levels[names.length - 1]?.test(last) ?? (crossing >= 0 && (namesHidden || !last.startsWith(".")));
    },
  };
}
