import { z } from "zod";
import type { ChannelHost } from "../../core/chat/channel.ts";
import { SECOND_MS } from "../../core/util/clock.ts";
import { holdConnection } from "../kit/connection.ts";
import { parseAnswer } from "../kit/failures.ts";
import type { Api, Args } from "./api.ts";
import { PLATFORM } from "./failures.ts";
import type { TelegramSettings } from "./settings.ts";
import { ALLOWED_UPDATES, storeUpdate, updateSchema } from "./updates.ts";
import { removeOwnWebhook } from "./webhook.ts";

const LONGEST_POLL_S = 50;

const batchSchema = z.array(updateSchema);

/** A poll's offset confirms all that came before it, so it moves only past what is stored. */
export function poller(api: Api, { heartbeat }: TelegramSettings, host: ChannelHost) {
  const waitS = Math.min(Math.ceil(heartbeat / SECOND_MS), LONGEST_POLL_S);
  const deadAfterMs = 2 * waitS * SECOND_MS;

  return holdConnection(PLATFORM, async ({ signal, opened }) => {
    // Never kept beyond the poll that confirms it: after a quiet week, ids start again from a random number.
    let offset: number | undefined;
    async function poll(timeout: number): Promise<void> {
      const request: Args["getUpdates"] = { offset, timeout, allowed_updates: ALLOWED_UPDATES };
      const batch = parseAnswer(PLATFORM, batchSchema, await api.call("getUpdates", request, signal, deadAfterMs));
      offset = undefined;
      for (const update of batch) {
        await storeUpdate(api, host, update);
        offset = update.update_id + 1;
      }
    }

    await removeOwnWebhook(api, host, signal);
    await poll(0);
    opened();
    while (!signal.aborted) await poll(waitS);
    // Each poll hangs up by itself.
    return () => {};
  });
}
