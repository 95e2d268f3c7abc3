import { SECOND_MS } from "../../../core/util/clock.ts";
import { grouped } from "../../../core/util/collections.ts";
import { counted } from "../../analysis/amounts.ts";
import type { Named } from "../../clients/settings.ts";
import type { Session, Wait } from "./engine.ts";
import { openDatabase } from "./open.ts";
import { actionFor, fingerprintOf, gapIn, showSession } from "./sessions.ts";
import type { DatabaseSettings } from "./settings.ts";
import { type Finding, listed, secondsBefore, showSeconds, type Visit } from "./survey.ts";

/** Busy databases always have shorter waits. */
const STUCK_SECONDS = 2;
const LONG_WAIT_SECONDS = 30;

interface Tree {
  rootId: number;
  /** Each once, following its blocker. */
  waiters: (Wait & { depth: number })[];
}

/** Largest first. Sessions that only block each other have no root; the server breaks such a deadlock itself. */
function blockingTrees(waits: Wait[]): Tree[] {
  const behind = grouped(waits, ({ blocker }) => blocker);
  const waiting = new Set(waits.map(({ waiter }) => waiter));

  function treeFrom(rootId: number): Tree {
    const seen = new Set<number>();
    const below = (blocker: number, depth: number): Tree["waiters"] =>
      (behind.get(blocker) ?? [])
        .filter(({ waiter }) => !seen.has(waiter) && seen.add(waiter))
        .flatMap((wait) => [{ ...wait, depth }, ...below(wait.waiter, depth + 1)]);
    return { rootId, waiters: below(rootId, 1) };
  }

  const roots = [...behind.keys()].filter((id) => !waiting.has(id));
  return roots.map(treeFrom).sort((a, b) => b.waiters.length - a.waiters.length);
}

export async function examineLocks(
  source: Named<DatabaseSettings>,
  visit: Visit,
  cancelTool: string,
): Promise<Finding> {
  const database = await openDatabase(source, visit);
  const sessions = await database.sessions();
  const waits = await database.waits();
  const byId = new Map(sessions.map((session) => [session.id, session]));
  const trees = blockingTrees(waits);
  const remedyFor = (root?: Session) => {
    const action = root && actionFor(root);
    const args = action && { source: source.id, session: root.id, action, fingerprint: fingerprintOf(root) };
    return args && { tool: cancelTool, args };
  };
  const waiting = new Set(waits.map(({ waiter }) => waiter)).size;
  return {
    verdict: waiting ? `no pile-up; ${counted(waiting, "session")} just began to wait` : "no session waits for a lock",
    signs: trees.flatMap((tree) => {
      const root = byId.get(tree.rootId);
      const sign = signOf(tree, root, visit);
      return sign ? { ...sign, remedy: remedyFor(root) } : [];
    }),
    details: listed(trees, 3, (tree) => showTree(tree, byId)),
    gap: await gapIn(database, sessions, waits),
  };
}

function signOf({ waiters }: Tree, root: Session | undefined, visit: Visit): Finding["signs"][number] | undefined {
  const waited = Math.max(...waiters.map(({ seconds }) => seconds));
  // Waiters that time out and retry never wait long, so the age of the holder counts too.
  const held = Math.max(waited, root?.transactionSeconds ?? 0);
  if (held < STUCK_SECONDS) return undefined;
  const isRecent = visit.nowMs - held * SECOND_MS >= visit.fromMs;
  const [longest, open] = [showSeconds(waited), showSeconds(held)];
  const isIdle = root?.state === "idle in transaction";
  const holder = root
    ? {
        en: `session ${root.id}, ${isIdle ? "idle in a transaction and " : ""}holding its locks for up to ${open}`,
        zh: `会话 ${root.id}（${isIdle ? "事务中空闲，" : ""}持锁最长 ${open}）`,
      }
    : { en: "a lock whose holder the server does not name", zh: "持有者不明的锁" };
  return {
    kind: "db_locks",
    strength: Math.min(1, (waited >= LONG_WAIT_SECONDS ? 0.6 : 0.35) + 0.15 * waiters.length),
    since: secondsBefore(visit, isRecent ? held : waited),
    says: {
      en: `${counted(waiters.length, "session")} blocked (longest ${longest}) by ${holder.en}`,
      zh: `${waiters.length} 个会话被${holder.zh}阻塞，最长已等待 ${longest}`,
    },
  };
}

function showTree({ rootId, waiters }: Tree, byId: Map<number, Session>): string {
  const root = byId.get(rootId);
  const lines = listed(waiters, 8, ({ waiter, depth, seconds }) => {
    const statement = byId.get(waiter)?.statement;
    return `${"  ".repeat(depth)}session ${waiter} has waited ${showSeconds(seconds)}${statement ? `: ${statement}` : ""}`;
  });
  const unknown = "unknown. Look for an old transaction in db_activity, or a prepared one.";
  return [`Root: ${root ? showSession(root) : unknown}`, ...lines].join("\n");
}
