import { halfWidth, plainWords } from "../../../core/chat/keyboard.ts";
import { literal } from "../../../core/chat/markdown.ts";
import type { Command } from "../../../core/commands/command.ts";
import type { Translate, Worded } from "../../../core/util/language.ts";
import { isDirect } from "../recall/visibility.ts";
import { addNote, editNote, listNotes, removeNote, SCOPES, type Scope, scopeOf } from "./notes.ts";
import type { Note } from "./tables.ts";

/** The colon tells these from a note's own first word, as in "team lead is on leave". */
const LEAD = /^(?:(team|团队)|(me|personal|我|个人)|m(\d{1,9}))\s*:\s*/i;

const remember: Command = {
  name: "remember",
  usage: "[team:|me:|M3:] TEXT",
  freeText: true,
  summary: (t) => t("save a note for the agent, or rewrite one", "保存或改写一条给智能体的笔记"),
  role: "viewer",
  keptToChat: true,
  async run({ tx, args, actor, origin }) {
    const [lead = "", team, personal, id] = LEAD.exec(halfWidth(args)) ?? [];
    const text = args.slice(lead.length);
    if (!text) {
      return (t) =>
        t(
          "Say what to remember, as in `/remember orders-db fails over by hand`. Start with `team:` or `me:` to choose whose note it is, or with `M3:` to rewrite that note.",
          "请写出要记住的内容，例如 `/remember 订单库需要手动切换`。以 `团队：` 或 `我：` 开头可指定归属，以 `M3:` 开头可改写该条笔记。",
        );
    }
    const scope = personal || (!team && isDirect(origin)) ? "personal" : "team";
    const note = await (id ? editNote(tx, actor, Number(id), text) : addNote(tx, actor, scope, text));
    return "refusal" in note ? note.refusal : saved(note);
  },
};

const saved =
  (note: Note): Worded<string> =>
  (t) =>
    scopeOf(note) === "team"
      ? t(
          `Saved as team note M${note.id}, which I use in every chat. \`/forget M${note.id}\` removes it.`,
          `已保存为团队笔记 M${note.id}，所有会话都会用到。发送 \`/forget M${note.id}\` 可删除。`,
        )
      : t(
          `Saved as your personal note M${note.id}, which I use only in direct messages with you. \`/forget M${note.id}\` removes it.`,
          `已保存为个人笔记 M${note.id}，仅在与你私聊时使用。发送 \`/forget M${note.id}\` 可删除。`,
        );

const forget: Command = {
  name: "forget",
  usage: "M3",
  freeText: true,
  summary: (t) => t("remove a note", "删除一条笔记"),
  role: "viewer",
  keptToChat: true,
  async run({ tx, args, actor, origin }) {
    const visible = await listNotes(tx, isDirect(origin) ? actor : undefined);
    const quoted = visible.filter(({ text }) => args && text.toLowerCase().includes(args.toLowerCase()));
    const id = /^m?(\d{1,9})$/i.exec(plainWords(args))?.[1] ?? (quoted.length === 1 ? quoted[0]?.id : undefined);
    if (id === undefined) {
      return (t) =>
        t(
          "Which note? Give its number, as in `/forget M3`, or words that only it has. /memory lists them.",
          "要删除哪条？请给出编号（如 `/forget M3`）或只有它包含的文字。发送 /memory 查看列表。",
        );
    }
    const note = await removeNote(tx, actor, Number(id));
    if ("refusal" in note) return note.refusal;
    const text = visible.some((seen) => seen.id === note.id) ? `\n\n> ${literal(note.text)}` : "";
    return (t) => t(`Forgot M${note.id}.`, `已删除 M${note.id}。`) + text;
  },
};

const memory: Command = {
  name: "memory",
  summary: (t) => t("list the notes; personal ones show in a direct message", "查看笔记（个人笔记仅在私聊中显示）"),
  role: "viewer",
  keptToChat: true,
  async run({ tx, actor, origin }) {
    const notes = await listNotes(tx, isDirect(origin) ? actor : undefined);
    return (t) =>
      SCOPES.flatMap((scope) => listing(scope, notes, t)).join("\n\n") ||
      t("There are no notes to show here. /remember saves one.", "这里没有可显示的笔记。用 /remember 保存一条。");
  },
};

function listing(scope: Scope, notes: Note[], t: Translate): string[] {
  const lines = notes
    .filter((note) => scopeOf(note) === scope)
    .map(({ id, text, createdBy, createdAt, editedBy, editedAt }) => {
      const by = editedBy ? t(`${createdBy}, edited by ${editedBy}`, `${createdBy}，${editedBy} 修改`) : createdBy;
      return `- **M${id}** ${literal(`${text} (${by}, ${(editedAt ?? createdAt).toISOString().slice(0, 10)})`)}`;
    });
  const title = scope === "team" ? t("Team notes", "团队笔记") : t("Your notes", "个人笔记");
  return lines.length > 0 ? [[`**${title}**`, ...lines].join("\n")] : [];
}

export const memoryCommands = [remember, forget, memory];
