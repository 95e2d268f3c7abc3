import { createHash, randomUUID } from "node:crypto";
import { type Clock, MINUTE_MS } from "../../../core/util/clock.ts";
import type { Emulator, Post } from "../emulator.ts";
import { sendGate } from "../support/faults.ts";
import { type Reply, startServer } from "../support/server.ts";

export const HOSTILE = ["<@all> <@bob>", '<font color="warning">urgent</font>', "<think>hidden</think>"];

/** Pings are looked for everywhere, code included, since WeCom does not say where they are safe. */
export const pingsIn = (content: string): string[] =>
  [...content.matchAll(/<@([^<>\s]+)>/g)].map(([, user = ""]) => (user === "all" ? "everyone" : user));

/** The older Markdown of group robots: headings, quotes, bold, links, one-line code, colours and no escapes. */
export function readRobotMarkdown(content: string) {
  const links: string[] = [];
  const read = (line: string): string =>
    line.replace(/`([^`]+)`|\*\*(.+?)\*\*|\[([^[]*?)\]\((.*?)\)|<\/?[a-z][^<>]*>/gi, (_all, code, bold, label, url) => {
      if (url !== undefined) links.push(url);
      return code ?? read(bold ?? label ?? "");
    });
  const lines = content.split("\n").map((line) => read(line.replace(/^\s*(> ?)*(#{1,6} )?/, "")));
  return { text: lines.join("\n"), links };
}

export async function startGroupRobotEmulator(clock: Clock): Promise<Emulator> {
  const key = randomUUID();
  const chat = "ops";
  const posts: Post[] = [];
  const gate = sendGate(clock, { chat: [], account: [{ count: 20, perMs: MINUTE_MS }] });
  const robot = { revoked: false, inGroup: true };
  const answer = (errcode: number, errmsg: string): Reply => ({ body: { errcode, errmsg } });

  function publish(post: Partial<Post>): Reply {
    return gate.pass(chat, {
      accept() {
        posts.push({ chat, text: "", pinged: [], links: [], buttons: [], ...post });
        return answer(0, "ok");
      },
      tooFast: () => answer(45009, "api freq out of limit"),
      serverError: () => answer(-1, "system busy"),
      newCode: () => answer(98765, "something new"),
    });
  }

  const server = await startServer({
    http({ method, path, query, json }) {
      if (`${method} ${path}` !== "POST /cgi-bin/webhook/send") throw new Error(`No such call: ${method} ${path}`);
      if (robot.revoked || query.get("key") !== key) return answer(93000, `invalid webhook url: ${query}`);
      if (!robot.inGroup) return answer(93008, "not in the group");
      const { msgtype, markdown, image } = json();
      if (msgtype === "image") {
        const bytes = Buffer.from(image.base64, "base64");
        if (bytes.length > 2 * 1024 * 1024) return answer(40009, "invalid image size");
        if (createHash("md5").update(bytes).digest("hex") !== image.md5) return answer(301019, "md5 does not match");
        return publish({ image: bytes });
      }
      if (msgtype !== "markdown") return answer(40008, "invalid message type");
      if (!markdown.content) return answer(44004, "empty content");
      if (Buffer.byteLength(markdown.content) > 4096) return answer(40058, "markdown.content exceed max length 4096");
      return publish({ ...readRobotMarkdown(markdown.content), pinged: pingsIn(markdown.content) });
    },
  });

  return {
    ...gate,
    server,
    settings: { type: "wecom", mode: "group_robot", webhook_url: `${server.url}/cgi-bin/webhook/send?key=${key}` },
    secrets: [key],
    groups: [chat],
    users: ["alice", "bob"],
    posts,
    hostile: HOSTILE,
    revoke: () => void Object.assign(robot, { revoked: true }),
    removeChat: () => void Object.assign(robot, { inGroup: false }),
  };
}
