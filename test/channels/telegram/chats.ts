import { type Clock, MINUTE_MS, SECOND_MS } from "../../../core/util/clock.ts";
import type { Post } from "../emulator.ts";
import { sendGate } from "../support/faults.ts";
import type { Reply } from "../support/server.ts";
import { badRequest, ok, refusal } from "./answers.ts";
import { readHtml } from "./html.ts";

export const GROUP = "-1001234567890";
export const USERS: [string, string] = ["5000000001", "5000000002"];

type Button = { text: string; callback_data: string };
type Shown = Post & { keyboard: Button[][]; source: string };

/** The server reads a parameter alike whether it came as JSON or as a string that holds JSON. */
const structured = (value) => (typeof value === "string" ? JSON.parse(value) : value);

function readContent(html: string, maxLength: number, { parse_mode, reply_markup }) {
  if (parse_mode !== "HTML") throw new Error("Only HTML is emulated");
  const keyboard: Button[][] = structured(reply_markup)?.inline_keyboard ?? [];
  const buttons = keyboard.flat();
  if (buttons.length > 100 || keyboard.some((row) => row.length > 8)) return "reply markup is too long";
  if (buttons.some(({ callback_data }) => !callback_data || Buffer.byteLength(callback_data) > 64)) {
    return "BUTTON_DATA_INVALID";
  }
  try {
    const { commands, ...read } = readHtml(html);
    if (read.text.length > maxLength || Buffer.byteLength(html) > 32_768) return "message is too long";
    // A command in the text is sent by one tap, so it counts as a button.
    const labels = [...buttons.map(({ text }) => text), ...commands];
    return { ...read, buttons: labels, keyboard, source: JSON.stringify([html, keyboard]) };
  } catch (error) {
    return `can't parse entities: ${error}`;
  }
}

/** The chats that the bot is in, and the methods that write to them. */
export function createChats(clock: Clock) {
  const gate = sendGate(clock, {
    chat: [
      { count: 1, perMs: SECOND_MS },
      { count: 20, perMs: MINUTE_MS },
    ],
    account: [{ count: 30, perMs: SECOND_MS }],
  });
  const posts: Shown[] = [];
  const known = new Set([GROUP, ...USERS]);
  const moved = new Map<string, string>();
  const topics = new Set<string>();
  let lastMessageId = 1;
  const nextMessageId = () => ++lastMessageId;

  function write(chatId: string, accept: (chat: string) => Reply): Reply {
    const movedTo = moved.get(chatId);
    if (movedTo) return badRequest("group chat was upgraded to a supergroup chat", { migrate_to_chat_id: +movedTo });
    if (!known.has(chatId)) return badRequest("chat not found");
    return gate.pass<Reply>(chatId, {
      accept: () => accept(chatId.startsWith("-") ? chatId : `@${chatId}`),
      tooFast: (waitMs) => refusal(429, "Too Many Requests", { retry_after: Math.ceil(waitMs / SECOND_MS) }),
      serverError: () => ({ status: 502, body: "<html>Bad Gateway</html>" }),
      newCode: () => badRequest("SOMETHING_NEW"),
    });
  }

  function send(params, content: ReturnType<typeof readContent>, image?: Buffer): Reply {
    if (typeof content === "string") return badRequest(content);
    if (!image && !content.text.trim()) return badRequest("message text is empty");
    const thread = params.message_thread_id?.toString();
    if (thread && !topics.has(thread)) return badRequest("message thread not found");
    const reply = structured(params.reply_parameters);
    const replyTo = reply?.message_id <= lastMessageId ? String(reply.message_id) : undefined;
    if (reply && !replyTo && !reply.allow_sending_without_reply) return badRequest("message to be replied not found");
    return write(String(params.chat_id), (chat) => {
      const message_id = nextMessageId();
      posts.push({ ...content, ref: String(message_id), chat, thread, replyTo, image });
      return ok({ message_id });
    });
  }

  const methods = {
    sendMessage: (params) => send(params, readContent(params.text, 4096, params)),
    async sendPhoto(params) {
      const image = Buffer.from(await params.photo.arrayBuffer());
      if (image.length > 10 * 1024 * 1024) return badRequest("file is too big");
      return send(params, readContent(params.caption ?? "", 1024, params), image);
    },
    editMessageText(params) {
      const content = readContent(params.text, 4096, params);
      if (typeof content === "string") return badRequest(content);
      return write(String(params.chat_id), (chat) => {
        const post = posts.find((shown) => shown.chat === chat && shown.ref === String(params.message_id));
        if (!post) return badRequest("message to edit not found");
        if (post.source === content.source) return badRequest("message is not modified");
        Object.assign(post, content);
        return ok({ message_id: params.message_id });
      });
    },
  };
  return { gate, posts, known, moved, topics, nextMessageId, methods };
}
