import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";

/** Not all of /usr: /usr/local/etc, /usr/local/var and /usr/src are where configs, data and applications live. */
const SYSTEM_PATHS = [
  ...["bin", "lib", "lib64"].flatMap((name) => [`/${name}`, `/usr/${name}`, `/usr/local/${name}`]),
  "/usr/libexec",
  "/usr/share",
  "/etc/alternatives",
  "/etc/ld.so.cache",
];

export const NODE_FOLDER = dirname(process.execPath);

/** What programs need to start. Some builds of Node keep their libraries beside them. */
export function programPaths(): string[] {
  const libraries = join(NODE_FOLDER, "../lib");
  const isShared = existsSync(libraries) && readdirSync(libraries).some((name) => name.startsWith("libnode.so"));
  const node = isShared ? [libraries, process.execPath] : [process.execPath];
  return [...new Set([...SYSTEM_PATHS, ...node])].filter((path) => existsSync(path));
}

const isWithin = (folder: string, path: string): boolean => `${path}/`.startsWith(`${folder}/`);

const realPaths = (paths: string[]): string[] => paths.flatMap((path) => (existsSync(path) ? realpathSync(path) : []));

/** bubblewrap's arguments to show `visible` read-only, and to cover whatever private lies within it. */
export function mountArguments(visible: string[], privatePaths: string[]): string[] {
  // A service account's home can be /bin itself.
  const ownFolders = realPaths([homedir(), process.cwd()]).filter((path) => !realPaths(visible).includes(path));
  const hidden = [...new Set([...realPaths(privatePaths), ...ownFolders])];

  return visible.flatMap((shown) => {
    const source = realpathSync(shown);
    const inside = hidden.filter((path) => isWithin(source, path));
    const outermost = inside.filter((path) => !inside.some((other) => other !== path && isWithin(other, path)));
    const covers = outermost.flatMap((path) => {
      const place = shown + path.slice(source.length);
      return statSync(path).isDirectory() ? ["--size", "4096", "--tmpfs", place] : ["--ro-bind", "/dev/null", place];
    });
    return ["--ro-bind", source, shown, ...covers];
  });
}
