import { readFile } from "node:fs/promises";
import { outputOf } from "./readings.ts";

export interface Mount {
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

export const isRemote = ({ type }: Mount): boolean => REMOTE_TYPES.test(type);

export async function listMounts(signal: AbortSignal): Promise<Mount[]> {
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
