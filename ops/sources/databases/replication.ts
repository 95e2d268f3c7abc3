import { showBytes } from "../../analysis/amounts.ts";
import type { Link } from "./engine.ts";
import { openDatabase } from "./open.ts";
import { gapIn } from "./sessions.ts";
import type { DatabaseSettings } from "./settings.ts";
import { type Finding, listed, showSeconds, type Visit } from "./survey.ts";

const LAG_SECONDS = 30;
const BACKLOG_BYTES = 2 ** 30;

export async function examineReplication(source: DatabaseSettings, visit: Visit): Promise<Finding> {
  const database = await openDatabase(source, visit);
  const links = await database.links();
  return {
    verdict: links.length
      ? "no replication link is down or known to lag"
      : "no replica is connected, and it is not one",
    signs: links.flatMap(replicationSigns),
    details: listed(links, 10, (link) => `  ${showLink(link)}`),
    gap: await gapIn(database),
  };
}

function behindBy({ lagSeconds, backlogBytes }: Link): string {
  const time = lagSeconds === undefined ? [] : [showSeconds(lagSeconds)];
  return [...time, ...(backlogBytes === undefined ? [] : [showBytes(backlogBytes)])].join(", ");
}

export function showLink(link: Link): string {
  const behind = behindBy(link);
  return `link to ${link.name} is ${link.connected ? "up" : "down"}${behind && `, behind by ${behind}`}`;
}

export function replicationSigns(link: Link): Finding["signs"] {
  const { name, connected, lagSeconds = 0, backlogBytes = 0 } = link;
  const excess = Math.max(lagSeconds / LAG_SECONDS, backlogBytes / BACKLOG_BYTES);
  if (connected && excess < 1) return [];
  // A slot that nobody reads harms nothing until the log that it keeps fills the disk.
  const floor = connected || name.startsWith("slot ") ? 0.3 : 0.8;
  const behind = behindBy(link);
  return [
    {
      kind: "replication",
      strength: Math.max(floor, Math.min(0.9, 0.5 + 0.3 * Math.log10(excess))),
      says: {
        en: `replication ${showLink(link)}`,
        zh: `复制链路（${name}）${connected ? "延迟" : "已断开"}${behind && `，落后 ${behind}`}`,
      },
    },
  ];
}
