import { inlineCode, literal } from "../../../core/chat/markdown.ts";
import type { Command } from "../../../core/commands/command.ts";
import { formatDuration } from "../../../core/util/clock.ts";
import type { Translate } from "../../../core/util/language.ts";
import { clip, oneLine } from "../../../core/util/text.ts";
import type { Hit } from "../../search/query.ts";
import { termsOf } from "../../search/tokens.ts";
import { citationOf, find, LONGEST_QUERY } from "./find.ts";
import { seenFrom } from "./visibility.ts";

const HITS_SHOWN = 5;
const LONGEST_CITATION = 160;

export const recallCommand: Command = {
  name: "recall",
  usage: "WORDS",
  freeText: true,
  summary: (t) => t("search past messages, incidents and runbooks", "搜索历史消息、故障和文档"),
  role: "viewer",
  keptToChat: true,
  async run({ tx, args, origin, actor, session, shared = session }) {
    const query = clip(oneLine(args), LONGEST_QUERY);
    if (termsOf(query).length === 0) {
      return (t) => t("Give some words to look for, as in `/recall full gc`.", "请给出关键词，例如 `/recall 连接池`。");
    }
    const hits = await find(tx, { query, tags: seenFrom(tx.directory, origin, actor, shared.id), limit: HITS_SHOWN });
    if (hits.length > 0) return (t) => hits.map((hit) => show(hit, tx.now, t)).join("\n\n");
    return (t) =>
      t(
        `Nothing has all of ${inlineCode(query)} in this chat's messages, the incidents or the runbooks. Try fewer words.`,
        `本会话的消息、故障和文档中都没有找到 ${inlineCode(query)}。可以减少关键词再试。`,
      );
  },
};

function show(hit: Hit, now: Date, t: Translate): string {
  const kind = { message: t("Message", "消息"), incident: t("Incident", "故障"), document: t("Document", "文档") };
  const age = formatDuration(Math.max(1000, now.getTime() - hit.at.getTime()));
  const when = hit.kind === "document" ? "" : t(` · ${age} ago`, ` · ${age} 前`);
  const citation = literal(clip(oneLine(citationOf(hit)), LONGEST_CITATION));
  return `**${kind[hit.kind]}** · ${citation}${when}\n${literal(hit.snippet)}`;
}
