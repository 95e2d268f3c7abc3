import { latest } from "../../../../analysis/series.ts";
import { show } from "../../../../diagnosis/signals/figures.ts";
import type { Quantity } from "../../../../diagnosis/signals/quantity.ts";
import { CLEARLY_WRONG, steadyGrowth, strengthBetween, UNUSUAL } from "../../../../diagnosis/signals/strength.ts";
import { allIn, type Level, readResource } from "../survey/levels.ts";
import { presentLevels, seriesKey } from "../survey/present.ts";
import { diagnosticTool, nothingFound } from "../survey/scope.ts";
import type { Window } from "../toolkit/window.ts";
import { type Finding, findingOf, highest, report } from "./findings.ts";
import { type Rise, risesIn } from "./rises.ts";

const SPACE: Quantity = { kind: "disk", title: { en: "Disk use", zh: "磁盘使用率" }, unit: "ratio" };
const INODES: Quantity = { kind: "disk", title: { en: "Inode use", zh: "inode 使用率" }, unit: "ratio" };
const BUSY: Quantity = { kind: "disk", title: { en: "Time the disk is busy", zh: "磁盘繁忙度" }, unit: "ratio" };

const NEARLY_FULL = 0.9;
const FULL = 0.99;
const LEAST_GROWTH = 0.02;
const SOON_SECONDS = 6 * 3600;

const stir = ({ values: [then = 0, now = 0] }: Level) => (now >= NEARLY_FULL || now - then >= LEAST_GROWTH ? now : 0);

export const checkDisk = diagnosticTool(
  "check_disk",
  "Find file systems that are nearly out of space or inodes, or will be soon, and disks that have become too busy.",
  async (scope) => {
    const [space, inodes, busy] = await Promise.all([
      readResource(scope, "diskShare", stir),
      readResource(scope, "inodeShare", stir),
      readResource(scope, "diskBusyShare", stir),
    ]);
    const answers = [...space, ...inodes, ...busy];
    const examined = allIn(answers);
    if (examined.length === 0) return nothingFound(scope, "file system metrics");
    const fillings = async (quantity: Quantity, read: typeof space) =>
      (await risesIn(scope, read, { factor: 1 })).flatMap((rise) => filling(quantity, rise, scope.window) ?? []);
    const findings = [
      ...(await fillings(SPACE, space)),
      ...(await fillings(INODES, inodes)),
      ...(await risesIn(scope, busy, { factor: 1.5, isCyclic: true })).flatMap(({ item, shift, hasRisen, seasonal }) =>
        hasRisen && shift.level >= NEARLY_FULL ? findingOf(BUSY, item, shift, { strength: 0.7, seasonal }) : [],
      ),
    ];
    const notes = [...highest(SPACE, allIn(space)), ...highest(INODES, allIn(inodes))];
    const present = () => [
      ...presentLevels(scope, SPACE, space),
      ...presentLevels(scope, INODES, inodes),
      ...presentLevels(scope, BUSY, busy),
    ];
    return report(scope, {
      trouble: "a disk filling up",
      kinds: ["disk"],
      examined,
      findings,
      notes,
      answers,
      present,
    });
  },
);

function filling(quantity: Quantity, { item, shift }: Rise, window: Window): Finding | undefined {
  const level = shift.over ? shift.level : latest(item);
  const hasGrown = level - shift.before >= LEAST_GROWTH;
  const perSecond = hasGrown ? steadyGrowth(item, shift.onset ?? window.from) : undefined;
  const secondsLeft = perSecond ? Math.max(0, 1 - level) / perSecond : Number.POSITIVE_INFINITY;
  if (level < NEARLY_FULL && secondsLeft > SOON_SECONDS) return undefined;

  // A disk with room left fails no write however fast it fills, and one that has long been tight explains nothing new.
  let strength = level >= FULL ? CLEARLY_WRONG : UNUSUAL;
  if (hasGrown && level >= NEARLY_FULL) strength = Math.max(CLEARLY_WRONG, strengthBetween(level, NEARLY_FULL, FULL));
  const left = secondsLeft <= SOON_SECONDS && level < FULL && show.seconds(Math.ceil(secondsLeft));
  const notes = [left ? { en: `full in ${left} at this rate`, zh: `照此速度 ${left} 后写满` } : undefined];
  const [{ en, zh }, { mountpoint }] = [quantity.title, item.labels];
  const title = mountpoint ? { en: `${en} of ${mountpoint}`, zh: `${mountpoint} ${zh}` } : quantity.title;
  const told = { ...shift, level, over: hasGrown && shift.over, onset: hasGrown ? shift.onset : undefined };
  const details = { strength, notes, threshold: 1, series: seriesKey(en, item), isOfLimit: true };
  return findingOf({ ...quantity, title }, item, told, details);
}
