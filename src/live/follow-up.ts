import { audit, SERVER } from "../../core/audit/audit.ts";
import { literal } from "../../core/chat/markdown.ts";
import type { Layer } from "../../core/config/layers.ts";
import { saveEntry } from "../../core/entries/stored.ts";
import { tellAdmins } from "../../core/outbox/post.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import { describeProblems, fileOf, type Judged, nameOf } from "../entries/in-effect.ts";

const MOST_LISTED = 20;

/** Tells admins once of each stored entry that is not wholly in effect, and notes those that a file has replaced. */
export async function tellOfStoredEntries(tx: Tx, judged: Judged[], layers: Layer[]): Promise<void> {
  const news: Judged[] = [];
  for (const entry of judged) {
    const { inEffect, problems, ...stored } = entry;
    const told = describeProblems(entry).join("\n") || null;
    const replacedBy = fileOf(layers, entry) ?? stored.replacedBy;
    if (told === stored.told && replacedBy === stored.replacedBy) continue;
    await saveEntry(tx, { ...stored, told, replacedBy });
    if (told && told !== stored.told) news.push(entry);
  }
  if (news.length === 0) return;
  await audit(tx, { actor: SERVER, action: "config.set_aside", details: { entries: news.map(nameOf) } });
  await tellAdmins(tx, (t) =>
    [
      t("⚠️ Stored config entries are not wholly in effect:", "⚠️ 以下已存储的配置项未完全生效："),
      "",
      ...news.slice(0, MOST_LISTED).map((entry) => {
        const state = entry.inEffect ? t("Partly in effect.", "部分生效。") : t("Set aside.", "已搁置。");
        return `- ${state} ${literal(describeProblems(entry).join(" "))}`;
      }),
      "",
      t("`GET /api/config` lists them all.", "完整列表见 `GET /api/config`。"),
    ].join("\n"),
  );
}
