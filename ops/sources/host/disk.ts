import { once } from "node:events";
import { readFile, statfs } from "node:fs/promises";
import { hostname } from "node:os";
import { z } from "zod";
import type { Usage } from "../../../core/tools/signs.ts";
import type { Evidence } from "../../../core/tools/tool.ts";
import { withSignal } from "../../../core/util/abort.ts";
import { describeError } from "../../../core/util/errors.ts";
import { clip, oneLine } from "../../../core/util/text.ts";
import { counted, percent, showBytes } from "../../analysis/amounts.ts";
import { outputOf } from "./readings.ts";

const MOUNT_TIMEOUT_MS = 5000;
const MAX_MOUNTS_SHOWN = 8;

const count = z.number();
const spaceSchema = z.object({ bsize: count, blocks: count, bfree: count, bavail: count, files: count, ffree: count });
type Space = z.output<typeof spaceSchema>;

export async function readDisk(signal: AbortSignal): Promise<Evidence> {
  const mounts = await listMounts(signal);
  const evidence = await describeDisks(mounts, spaceOf, AbortSignal.timeout(MOUNT_TIMEOUT_MS));
  signal.throwIfAborted();
  return evidence;
}

const PRINT_SPACE = `try { console.log(JSON.stringify(require("fs").statfsSync(process.argv[1]))) }
catch (error) { console.error(error.code); process.exitCode = 1 }`;

/** A call stuck on a dead file server would hold one of Node's four I/O threads for good, so a child makes it. */
export async function spaceOf(mount: Mount, signal: AbortSignal): Promise<Space> {
  if (!isRemote(mount)) return statfs(mount.path);
  return spaceSchema.parse(JSON.parse(await outputOf([process.execPath, "-e", PRINT_SPACE, mount.path], signal)));
}

export async function describeDisks(mounts: Mount[], read: typeof spaceOf, deadline: AbortSignal): Promise<Evidence> {
  const late = once(deadline, "abort").then(() => undefined);
  const disks: ReturnType<typeof measure>[] = [];
  const unread: string[] = [];
  await Promise.all(
    mounts.map(async (mount) => {
      try {
        const space = await Promise.race([withSignal([deadline], (signal) => read(mount, signal)), late]);
        if (!space) unread.push(`${mount.path} did not answer and may be hung`);
        else if (space.blocks > 0) disks.push(measure(mount.path, space));
      } catch (error) {
        const why = deadline.aborted ? "did not answer and may be hung" : `could not be read (${describeError(error)})`;
        unread.push(`${mount.path} ${oneLine(why)}`);
      }
    }),
  );
  if (disks.length === 0) throw new Error(unread.join("; ") || "no filesystem is mounted");

  disks.sort((a, b) => b.fullness - a.fullness);
  const shown = disks.slice(0, MAX_MOUNTS_SHOWN).map(({ line }) => line);
  const rest = disks.length - shown.length;
  const gaps = [...unread, ...(rest > 0 ? [`${counted(rest, "emptier mount")} not shown`] : [])];
  return {
    text: `Disk on ${hostname()}: ${shown.join("\n")}`,
    query: "df -h; df -i",
    reading: { usage: disks.map(({ usage }) => usage) },
    partial: clip(gaps.join("; "), 1000) || undefined,
  };
}

function measure(path: string, { bsize, blocks, bfree, bavail, files, ffree }: Space) {
  // As df counts it: blocks reserved for root are no use to a service.
  const usable = blocks - bfree + bavail;
  const [space, inodes] = [percent(blocks - bfree, usable), percent(files - ffree, files)];
  const room = `${showBytes(bavail * bsize)} free of ${showBytes(usable * bsize)}`;
  const line = `${path} is ${space}% full, ${room}${files > 0 ? `, inodes ${inodes}% used` : ""}`;
  const resource = inodes > space ? { en: "inodes", zh: "inode" } : { en: "disk", zh: "磁盘" };
  const place = `${hostname()} ${path}`;
  const usage: Usage = { place, series: `disk ${place}`, resource, kind: "disk", share: Math.max(space, inodes) / 100 };
  return { line, usage, fullness: Math.max(space, inodes) };
}

interface Mount {
  device: string;
  path: string;
  type: string;
}

const REMOTE_TYPES =
  /^(nfs4?|cifs|smb3|smbfs|afpfs|webdav|ceph|lustre|9p|virtiofs|fuse\.(?!lxcfs|gvfs|portal|snap).+)$/;
/** Images, which are always full. */
const IMAGE_TYPES = /^(squashfs|erofs|iso9660|cd9660|udf)$/;
/** Files that Docker and Kubernetes bind into a container, and macOS's internal volumes. */
const PLUMBING_PATHS = /^\/(etc\/(hosts|hostname|resolv\.conf)$|dev\/|System\/Volumes\/(?!Data$))/;

const isRemote = ({ type }: Mount): boolean => REMOTE_TYPES.test(type);

async function listMounts(signal: AbortSignal): Promise<Mount[]> {
  if (process.platform === "linux") return linuxMounts(await readFile("/proc/self/mounts", "utf8"));
  return macMounts(await outputOf(["mount"], signal));
}

export function linuxMounts(table: string): Mount[] {
  const mounts = [...table.matchAll(/^(\S+) (\S+) (\S+) /gm)].map(([, device = "", path = "", type = ""]) => ({
    device,
    path: path.replace(/\\([0-7]{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8))),
    type,
  }));
  return realMounts(mounts);
}

export function macMounts(table: string): Mount[] {
  const rows = [...table.matchAll(/^(.+?) on (.+) \((\w+)[,)]/gm)];
  return realMounts(rows.map(([, device = "", path = "", type = ""]) => ({ device, path, type })));
}

/** Each filesystem that can fill up, once, under its shortest path. */
function realMounts(mounts: Mount[]): Mount[] {
  const holdsFiles = (mount: Mount) => mount.device.startsWith("/") || mount.type === "zfs" || isRemote(mount);
  return mounts
    .filter((mount) => holdsFiles(mount) || mount.path === "/" || mount.path === "/tmp")
    .filter(({ type, path }) => !IMAGE_TYPES.test(type) && !PLUMBING_PATHS.test(path))
    .sort((a, b) => a.path.length - b.path.length)
    .filter((mount, index, all) => all.findIndex((other) => isSame(mount, other)) === index);
}

const isSame = (a: Mount, b: Mount): boolean => a.path === b.path || (a.device === b.device && a.type !== "tmpfs");
