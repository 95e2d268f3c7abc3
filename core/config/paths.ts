import { join } from "node:path";

export const DEFAULT_DATA_DIR = "~/.dutyroom/data";

export const BACKSLASH_REMEDY = "Write a Windows path in single quotes, as in 'C:\\data', or with forward slashes.";

export const expandHome = (path: string, home: string): string =>
  /^~($|[\\/])/.test(path) ? join(home, path.slice(1)) : path;
