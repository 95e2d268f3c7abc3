import type { Window } from "../toolkit/window.ts";
import { show } from "./figures.ts";
import { type Finding, findingOf, highest, type Quantity, report } from "./findings.ts";
import { type Measured, readResource } from "./resources.ts";
import { findRise, steadyGrowth, strengthBetween } from "./rise.ts";
import { diagnosticTool, nothingFound } from "./scope.ts";

const SPACE: Quantity = { kind: "disk", title: { en: "Disk use", zh: "磁盘使用率" }, unit: "ratio" };
const INODES: Quantity = { kind: "disk", title: { en: "Inode use", zh: "inode 使用率" }, unit: "ratio" };

const NEARLY_FULL = 0.9;
const FULL = 0.99;
const LEAST_GROWTH = 0.02;
const SOON_SECONDS = 6 * 3600;

export const checkDisk = diagnosticTool(
  "check_disk",
  "Find file systems that are nearly out of space or inodes, or will be soon at the present rate.",
  async (scope) => {
    const [space, inodes] = await Promise.all([readResource(scope, "diskShare"), readResource(scope, "inodeShare")]);
    const examined = [...space, ...inodes];
    if (examined.length === 0) return nothingFound(scope, "file system metrics");
    const findings = [
      ...space.flatMap((one) => filling(SPACE, one, scope.window) ?? []),
      ...inodes.flatMap((one) => filling(INODES, one, scope.window) ?? []),
    ];
    const notes = [...highest(SPACE, space), ...highest(INODES, inodes)];
    return report(scope, { trouble: "a disk filling up", kinds: ["disk"], examined, findings, notes });
  },
);

function filling(quantity: Quantity, one: Measured, window: Window): Finding | undefined {
  const rise = findRise(one, window, (level, before) => level >= NEARLY_FULL || level - before >= LEAST_GROWTH);
  if (!rise) return undefined;
  const hasGrown = rise.level - rise.before >= LEAST_GROWTH;
  const perSecond = hasGrown ? steadyGrowth(one, rise.onset ?? window.from) : undefined;
  const secondsLeft = perSecond ? Math.max(0, 1 - rise.level) / perSecond : Number.POSITIVE_INFINITY;
  if (rise.level < NEARLY_FULL && secondsLeft > SOON_SECONDS) return undefined;

  // A disk with room left fails no write however fast it fills, and one that has long been tight explains nothing new.
  let strength = rise.level >= FULL ? 0.6 : 0.3;
  if (hasGrown && rise.level >= NEARLY_FULL) strength = Math.max(0.6, strengthBetween(rise.level, NEARLY_FULL, FULL));
  const left = secondsLeft <= SOON_SECONDS && rise.level < FULL && show.seconds(Math.ceil(secondsLeft));
  const notes = [left ? { en: `full in ${left} at this rate`, zh: `照此速度 ${left} 后写满` } : undefined];
  const { en, zh } = quantity.title;
  const title = one.mountpoint ? { en: `${en} of ${one.mountpoint}`, zh: `${one.mountpoint} ${zh}` } : quantity.title;
  const onset = hasGrown ? rise.onset : undefined;
  return findingOf({ ...quantity, title }, one, { ...rise, onset }, { strength, notes, threshold: 1 });
}
