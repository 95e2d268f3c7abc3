import { EventEmitter, once } from "node:events";
import { type Clock, SECOND_MS } from "../../../core/util/clock.ts";
import type { Delivery } from "../emulator.ts";
import { postCallback } from "../support/callbacks.ts";
import type { Reply } from "../support/server.ts";
import { badRequest, ok, refusal } from "./answers.ts";

export const SECRET_HEADER = "x-telegram-bot-api-secret-token";

type Update = { update_id: number };

/** One bot's unconfirmed updates, and the two ways of collecting them. */
export function updateQueue(clock: Clock) {
  const pending = new Set<Update>();
  const changes = new EventEmitter();
  let nextId = 700_000;
  let polls = 0;
  // As an earlier user of the token might have left it.
  let allowed = ["message"];
  let webhook: { url: string; secret_token?: string } | undefined;
  let lastError = {};

  async function offer(update: Update) {
    pending.add(update);
    changes.emit("change");
    if (!webhook) return;
    const headers: Record<string, string> = webhook.secret_token ? { [SECRET_HEADER]: webhook.secret_token } : {};
    const { ok, status } = await postCallback(webhook.url, { headers, body: JSON.stringify(update) });
    if (ok) return void pending.delete(update);
    lastError = {
      last_error_date: Math.floor(clock.now().getTime() / SECOND_MS),
      last_error_message: `Wrong response from the webhook: ${status}`,
    };
  }

  const numbered = (content: object): Update => ({ update_id: nextId++, ...content });

  return {
    numbered,
    restartIdsAt(id: number) {
      nextId = id;
    },
    /** How many polls have come in. */
    polls: () => polls,
    push(content: object): Delivery {
      const update = numbered(content);
      if (!Object.keys(content).some((kind) => allowed.includes(kind))) return {};
      void offer(update);
      return { acknowledged: () => !pending.has(update), redeliver: () => void offer(update) };
    },

    methods: {
      async getUpdates({ offset = 0, timeout = 0, allowed_updates = allowed }, closed?: AbortSignal): Promise<Reply> {
        if (webhook) return refusal(409, "Conflict: can't use getUpdates method while webhook is active");
        allowed = allowed_updates;
        const turn = ++polls;
        changes.emit("change");
        for (const update of pending) if (update.update_id < offset) pending.delete(update);
        if (pending.size === 0 && timeout > 0) {
          const wake = () => changes.emit("change");
          const timer = setTimeout(wake, Math.min(timeout, 50) * SECOND_MS);
          await once(changes, "change", { signal: closed }).catch(() => {});
          clearTimeout(timer);
        }
        if (turn !== polls) return refusal(409, "Conflict: terminated by other getUpdates request");
        const due = [...pending].filter(({ update_id }) => update_id >= offset);
        return ok(due.sort((a, b) => a.update_id - b.update_id).slice(0, 100));
      },
      setWebhook({ url, secret_token = "", allowed_updates = allowed }) {
        if (!/^[\w-]{0,256}$/.test(secret_token)) return badRequest("secret token contains unallowed characters");
        // Stands for Telegram's demand for public HTTPS, and keeps every delivery on this machine.
        if (new URL(url).hostname !== "127.0.0.1") return badRequest("bad webhook: Failed to resolve host");
        webhook = { url, secret_token };
        allowed = allowed_updates;
        for (const update of pending) void offer(update);
        return ok(true);
      },
      deleteWebhook() {
        webhook = undefined;
        return ok(true);
      },
      getWebhookInfo: () => ok({ url: webhook?.url ?? "", pending_update_count: pending.size, ...lastError }),
    },
  };
}
