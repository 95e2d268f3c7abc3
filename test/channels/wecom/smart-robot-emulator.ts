import { randomUUID } from "node:crypto";
import type { WebSocket } from "ws";
import { directChat, directUser } from "../../../core/chat/address.ts";
import { type Clock, DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from "../../../core/util/clock.ts";
import type { Emulator, Post, Said } from "../emulator.ts";
import { sendGate } from "../support/faults.ts";
import { readMarkdown } from "../support/markdown.ts";
import { startServer } from "../support/server.ts";
import { HOSTILE, pingsIn } from "./group-robot-emulator.ts";
import { createMedia } from "./media.ts";

type Answer = { errcode: number; errmsg: string; body?: object } | "cut" | "hang";

const OK = { errcode: 0, errmsg: "ok" };
const invalid = (errmsg: string) => ({ errcode: 40058, errmsg });
const LIMITS = {
  chat: [
    { count: 30, perMs: MINUTE_MS },
    { count: 1000, perMs: HOUR_MS },
  ],
  account: [],
};

export async function startSmartRobotEmulator(clock: Clock) {
  const account = { bot_id: `aib${randomUUID()}`, secret: randomUUID() };
  const secrets: string[] = [account.secret];
  const groups: [string, string] = ["wrOps", "wrDba"];
  /** Chats that have written to the robot. Only these can be pushed to. */
  const known = new Set<string>(groups);
  const questions = new Map<string, { chat: string; atMs: number }>();
  const cards = new Map<string, { text: string; key: string }[]>();
  const posts: Post[] = [];
  const gate = sendGate(clock, LIMITS);
  const media = createMedia(clock);
  /** Commands or message types that meet this answer, once. */
  const planned = new Map<string, Answer>();
  let subscriber: WebSocket | undefined;
  let revoked = false;

  function deliver(cmd: string, body: object, req_id = randomUUID()): string {
    const stamps = { msgid: randomUUID(), create_time: Math.floor(clock.now().getTime() / SECOND_MS) };
    const frame = { cmd, headers: { req_id }, body: { ...stamps, aibotid: account.bot_id, ...body } };
    subscriber?.send(JSON.stringify(frame));
    return req_id;
  }

  const envelope = (chat: string, userid: string) => ({
    from: { userid },
    ...(directUser(chat) ? { chattype: "single" } : { chattype: "group", chatid: chat }),
  });

  /** Someone sends a message with this body. */
  function write(chat: string, user: string, body: object) {
    const ref = deliver("aibot_msg_callback", { ...envelope(chat, user), ...body });
    known.add(chat);
    questions.set(ref, { chat, atMs: clock.now().getTime() });
    return { ref };
  }

  function offer(bytes: Buffer) {
    const file = media.offer(bytes, server.url);
    secrets.push(file.aeskey);
    return file;
  }

  const publish = (chat: string, post: Partial<Post>, onAccept = () => {}): Answer =>
    gate.pass<Answer>(chat, {
      accept() {
        onAccept();
        posts.push({ chat, text: "", pinged: [], links: [], buttons: [], ...post });
        return OK;
      },
      tooFast: () => ({ errcode: 846607, errmsg: "aibot send msg frequency limit exceeded" }),
      serverError: () => ({ errcode: -1, errmsg: "system busy" }),
      newCode: () => ({ errcode: 898765, errmsg: "something new" }),
    });

  function publishMarkdown(chat: string, content: string, replyTo?: string): Answer {
    if (!content || Buffer.byteLength(content) > 20_480) return invalid("content is empty or too long");
    const { text, links } = readMarkdown(content);
    return publish(chat, { text, links, replyTo, pinged: pingsIn(content) });
  }

  function publishCard(chat: string, { card_type, task_id, main_title, button_list }): Answer {
    if (!/^[\w@-]{1,128}$/.test(task_id) || cards.has(task_id)) return { errcode: 42014, errmsg: "bad taskid" };
    if (card_type !== "button_interaction" || !main_title.title) return invalid("card_type or main_title");
    const keys = new Set(button_list.map(({ key }) => key));
    if (keys.size === 0 || keys.size > 6 || keys.size < button_list.length) return invalid("button_list");
    const post = { ref: task_id, text: main_title.title, buttons: button_list.map(({ text }) => text) };
    return publish(chat, post, () => cards.set(task_id, button_list));
  }

  function push({ chatid, msgtype, markdown, template_card, image }): Answer {
    const chat = [chatid, directChat(chatid)].find((name) => known.has(name));
    if (!chat || chatid.startsWith("@")) return { errcode: 93006, errmsg: "invalid chatid" };
    if (msgtype === "markdown") return publishMarkdown(chat, markdown.content);
    if (msgtype === "template_card") return publishCard(chat, template_card);
    const bytes = media.uploaded.get(image.media_id);
    return bytes ? publish(chat, { image: bytes }) : { errcode: 40007, errmsg: "invalid media_id" };
  }

  function subscribe(socket: WebSocket, { bot_id, secret }): Answer {
    if (revoked || bot_id !== account.bot_id || secret !== account.secret) {
      return { errcode: 853000, errmsg: "invalid bot_id or secret" };
    }
    deliver("aibot_event_callback", { msgtype: "event", event: { eventtype: "disconnected_event" } });
    subscriber?.close();
    subscriber = socket;
    return OK;
  }

  function answer(socket: WebSocket, { cmd, headers, body }): Answer {
    const plan = planned.get(cmd) ?? planned.get(body?.msgtype);
    if (plan && (planned.delete(cmd) || planned.delete(body.msgtype))) return plan;
    if (cmd === "aibot_subscribe") return subscribe(socket, body);
    if (socket !== subscriber) return { errcode: 846609, errmsg: "aibot websocket not subscribed" };
    if (cmd === "ping") return OK;
    if (cmd === "aibot_send_msg") return push(body);
    if (cmd.startsWith("aibot_upload_media_")) {
      const result = media.upload(cmd, body);
      return result ? { ...OK, body: result } : invalid("upload");
    }
    if (cmd !== "aibot_respond_msg" || !body.stream.finish) throw new Error(`Not emulated: ${cmd}`);
    const question = questions.get(headers.req_id);
    if (!question || clock.now().getTime() - question.atMs > DAY_MS) return { errcode: 846608, errmsg: "expired" };
    return publishMarkdown(question.chat, body.stream.content, headers.req_id);
  }

  const server = await startServer({
    http: ({ path }) => media.serve(path),
    socket(socket) {
      socket.on("message", (data) => {
        try {
          const frame = JSON.parse(data.toString());
          const outcome = answer(socket, frame);
          if (outcome === "cut") socket.terminate();
          else if (outcome !== "hang") socket.send(JSON.stringify({ headers: frame.headers, ...outcome }));
        } catch (error) {
          server.errors.push(error);
        }
      });
    },
  });

  const emulator: Emulator = {
    ...gate,
    server,
    settings: { type: "wecom", ...account, ws_url: server.wsUrl },
    impatientSettings: { heartbeat: "300ms" },
    secrets,
    groups,
    users: ["alice", "bob"],
    posts,
    hostile: HOSTILE,

    async say({ chat, user, text, mention, file }: Said) {
      if (!mention && !directUser(chat)) return {};
      if (!file) return write(chat, user, { msgtype: "text", text: { content: mention ? `@值班室 ${text}` : text } });
      const msgtype = file.mediaType.startsWith("image/") ? "image" : "file";
      return write(chat, user, { msgtype, [msgtype]: offer(file.bytes) });
    },
    async press({ chat, ref = "" }, label, user) {
      const event_key = cards.get(ref)?.find(({ text }) => text === label)?.key;
      const template_card_event = { card_type: "button_interaction", task_id: ref, event_key };
      const event = { eventtype: "template_card_event", template_card_event };
      deliver("aibot_event_callback", { ...envelope(chat, user), msgtype: "event", event });
      return {};
    },
    revoke() {
      revoked = true;
    },
    removeChat: (chat) => void known.delete(chat),
    sendMalformed: () => void deliver("aibot_msg_callback", { msgtype: "text", from: 7, text: [] }),
  };

  return {
    ...emulator,
    write,
    offer,
    planned,
    /** The socket stays open, but is no longer the bot's. */
    forgetSubscriber() {
      subscriber = undefined;
    },
  };
}
