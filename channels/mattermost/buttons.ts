import { createHash, createHmac } from "node:crypto";
import { z } from "zod";
import type { Address } from "../../core/chat/address.ts";
import type { Callback, CallbackReply, ChannelHost } from "../../core/chat/channel.ts";
import { inlineCode } from "../../core/chat/markdown.ts";
import type { Action } from "../../core/chat/message.ts";
import { DAY_MS, SECOND_MS } from "../../core/util/clock.ts";
import { Refusal } from "../../core/util/errors.ts";
import { inLanguage } from "../../core/util/language.ts";
import { sameSecret } from "../../core/util/secrets.ts";
import { jsonString, parseBody } from "../kit/callback.ts";
import type { Api } from "./api.ts";
import { COMMAND_MARK } from "./markup.ts";
import type { MattermostSettings } from "./settings.ts";

const LIFETIME_MS = 7 * DAY_MS;
const LOOKUP_TIMEOUT_MS = 10 * SECOND_MS;

const pressSchema = z.object({
  user_id: z.string().min(1),
  user_name: z.string().optional(),
  post_id: z.string().regex(/^\w+$/),
  trigger_id: z.string().min(1),
  context: z.object({ ticket: z.string(), signature: z.string() }),
});
const ticketSchema = jsonString(
  z.object({ command: z.string(), chat: z.string(), delivery: z.string(), expiresAtMs: z.number() }),
);

export type Buttons = ReturnType<typeof createButtons>;

/** Presses arrive unsigned, so each button carries a signed ticket, which Mattermost hides from its clients. */
export function createButtons(api: Api, { token, language }: MattermostSettings, host: ChannelHost) {
  const sign = (ticket: string) => createHmac("sha256", token).update(ticket).digest("hex");
  const forged = () => new Refusal(401, "invalid_signature", "This button is not one of ours; type its command.");

  return {
    draw(actions: Action[], { chat }: Address, delivery: string) {
      const expiresAtMs = host.clock.now().getTime() + LIFETIME_MS;
      return actions.map(({ label, command, style }, index) => {
        // A string, because the server reorders an object's keys.
        const ticket = JSON.stringify({ command, chat, delivery, expiresAtMs });
        const integration = { url: host.callbackUrl, context: { ticket, signature: sign(ticket) } };
        return { id: `button${index}`, type: "button", name: label, style, integration };
      });
    },

    async handlePress({ body }: Callback): Promise<CallbackReply> {
      const { context, post_id, trigger_id, user_id, user_name } = parseBody(body, pressSchema);
      if (!sameSecret(context.signature, sign(context.ticket))) throw forged();
      const { command, chat, delivery, expiresAtMs } = ticketSchema.parse(context.ticket);
      if (host.clock.now().getTime() > expiresAtMs) {
        const typed = inlineCode(command.replace(/^\//, COMMAND_MARK));
        const note = inLanguage(language)(`This button has expired; send ${typed}`, `按钮已过期，请发送 ${typed}`);
        return { status: 200, body: { ephemeral_text: note } };
      }
      const post = await api.post(post_id, AbortSignal.timeout(LOOKUP_TIMEOUT_MS));
      if (post.props?.dutyroom_id !== delivery) throw forged();

      await host.receive({
        id: createHash("sha256").update(trigger_id).digest("hex"),
        chat,
        thread: post.root_id || undefined,
        quoted: post.id,
        user: user_id,
        userName: user_name,
        text: command,
        addressed: true,
      });
      return { status: 200, body: {} };
    },
  };
}
