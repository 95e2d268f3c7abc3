import { and, isNotNull, notInArray } from "drizzle-orm";
import { SERVER } from "../../core/audit/audit.ts";
import { literal } from "../../core/chat/markdown.ts";
import { adminChats, post, type Saying, tellAdmins } from "../../core/outbox/post.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import { paragraphs } from "../../core/util/text.ts";
import { badPatternIn } from "../labels/matchers.ts";
import { isLive } from "./active.ts";
import type { SilencesConfig } from "./config.ts";
import { configuredWindows, seriesOf } from "./configured.ts";
import { copyWindow } from "./copies/plan.ts";
import { coverageOf } from "./coverage.ts";
import { endSilence } from "./silences.ts";
import { sweep } from "./sweep.ts";
import { type Silence, silences } from "./tables.ts";
import { askToConfirm, enforceWindow, openWindow, storeWindow } from "./windows.ts";
import { describeSilence, nameOf } from "./wording.ts";

/** An edited window is a new one. It is stored before the old one ends, so that nothing pages in between. */
export async function followConfig(tx: Tx, config: SilencesConfig): Promise<void> {
  if (tx.directory.isOutdated) return;
  const windows = configuredWindows(config, tx.now);
  const keys = windows.map(({ configKey }) => configKey);
  const stored = await tx
    .select({ key: silences.configKey, confirmBy: silences.confirmBy })
    .from(silences)
    .where(isNotNull(silences.configKey));
  for (const { isConfirmed, ...window } of windows) {
    if (window.endsAt <= tx.now || stored.some(({ key }) => key === window.configKey)) continue;
    // A window that recurs is announced, and if need be confirmed, only once.
    if (stored.some(({ key, confirmBy }) => seriesOf(key) === seriesOf(window.configKey) && !confirmBy)) {
      for (const silence of await storeWindow(tx, SERVER, window)) await enforceWindow(tx, config, SERVER, silence);
      continue;
    }
    const coverage = await coverageOf(tx, config, window);
    const waits = coverage.breadth !== undefined && !isConfirmed;
    const [silence] = await storeWindow(tx, SERVER, window, waits ? window.endsAt : undefined);
    if (silence && !waits) await openWindow(tx, config, SERVER, silence, coverage);
    else if (silence) {
      // Alerts that came before it was stored were taken to be under it.
      await sweep(tx, config, silence);
      await askAdmins(tx, askToConfirm(config, silence, coverage), coverage.targets);
    }
  }
  const dropped = await tx
    .update(silences)
    .set({ configKey: null, confirmBy: null })
    .where(and(isNotNull(silences.configKey), notInArray(silences.configKey, keys)))
    .returning({ id: silences.id });
  for (const { id } of dropped) await endSilence(tx, config, id, SERVER);

  const live = and(isNotNull(silences.matchers), isLive(tx.now));
  for (const silence of await tx.select().from(silences).where(live).orderBy(silences.id).for("update"))
    await keepUp(tx, config, silence);
}

async function askAdmins(tx: Tx, say: Saying, otherwise: string[]): Promise<void> {
  const admins = await adminChats(tx);
  const to = admins.length > 0 ? admins : await tx.directory.resolve(tx, otherwise, tx.now);
  await post(tx, { to, kind: "notice", say });
}

/** What a stored window means depends on the catalogue, and on what this release's patterns can do. */
async function keepUp(tx: Tx, config: SilencesConfig, silence: Silence): Promise<void> {
  const bad = silence.matchers?.map(badPatternIn).find(Boolean);
  if (!bad) return void (await copyWindow(tx, config, silence));
  await endSilence(tx, config, silence.id, SERVER);
  const [name, why] = [nameOf(silence), literal(bad.message)];
  const say: Saying = (t) =>
    paragraphs(
      t(
        `I ended ${name}, whose pattern cannot be run: ${why}. Plan it again.`,
        `${name} 的正则表达式无法执行，已将其结束：${why}。请重新设置。`,
      ),
      describeSilence(silence, config.incidents.timezone, t),
    );
  await (silence.origin ? post(tx, { to: [silence.origin], kind: "notice", say }) : tellAdmins(tx, say));
}
