import { posix } from "node:path";

export interface GitAddress {
  url: string;
  /** A branch, a tag or a whole commit id. */
  ref: string;
  /** A folder in the repository; empty for its root. */
  path: string;
}

/** No user or host starts with a dash, which ssh would take for an option. HTTP has no user, which may be a token. */
const GIT_URL =
  /^(https?:\/\/\w[\w.:-]*\/|ssh:\/\/(\w[\w.-]*@)?\w[\w.:-]*\/|\w[\w.-]*@\w[\w.-]*:(?!-)|file:\/\/\/)[^\p{C}\s#?]+$/u;
const REF = /^[\p{L}\d_][\p{L}\d_./@+-]*$/u;

/** A relative path in plain form, empty for the folder itself. Undefined for one that leads out of the folder. */
export function pathWithin(written: string): string | undefined {
  const path = posix.normalize(written);
  if (/^(\/|[a-z]:|\.\.(\/|$))|[\\\p{C}]/iu.test(path)) return undefined;
  return path.replace(/\/$/, "").replace(/^\.$/, "");
}

/** Undefined unless git will take each part as the data that it is. */
export function gitAddress(url: string, ref = "HEAD", folder = ""): GitAddress | undefined {
  const path = pathWithin(folder);
  return GIT_URL.test(url) && REF.test(ref) && path !== undefined ? { url, ref, path } : undefined;
}

/** `URL`, `URL#REF`, `URL#REF:FOLDER` or `URL#:FOLDER`. */
export function parseGitUrl(written: string): GitAddress | undefined {
  const [, url = "", ref, folder] = /^([^#]*)(?:#([^:]*)(?::(.*))?)?$/s.exec(written) ?? [];
  return gitAddress(url, ref || undefined, folder);
}

export const isRemoteIndex = (url: string): boolean => /^https?:\/\/[^\s@]+\.json$/.test(url);
