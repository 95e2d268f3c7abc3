import { execFileSync } from "node:child_process";
import { chownSync, rmSync, statfsSync } from "node:fs";
import { join } from "node:path";
import { postgresUser, type Servers, says } from "../servers.ts";

/**
 * A small file system for the database's tables, which can really be filled. It is mounted in a namespace of its own, so
 * it needs no privilege and cannot outlive the process that holds it.
 */
export async function startDisk(servers: Servers, megabytes: number) {
  const [mountpoint, user] = [servers.folder(), postgresUser()];
  if (user) chownSync(mountpoint, user.uid, user.gid);
  const script = `mount -t tmpfs -o size=${megabytes}m,mode=700 chaos "$0" && echo mounted && exec sleep infinity`;
  const holder = await servers.start("unshare", ["--map-root-user", "--mount", "sh", "-c", script, mountpoint], {
    ...user,
    isReady: says("mounted"),
  });
  const path = `/proc/${holder.pid()}/root${mountpoint}`;
  const filler = join(path, "filler");
  return {
    path,
    fill() {
      const { bavail, bsize } = statfsSync(path);
      // Postgres may take a block meanwhile, and then this stops a block short with an error.
      const script = 'head -c "$0" /dev/zero > "$1" 2> /dev/null || true';
      execFileSync("sh", ["-c", script, `${bavail * bsize}`, filler], user);
    },
    free: () => rmSync(filler),
  };
}
