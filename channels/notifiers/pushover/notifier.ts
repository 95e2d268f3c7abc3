import { z } from "zod";
import { ChannelError } from "../../../core/chat/channel.ts";
import type { Notifier, NotifierHost, Summons } from "../../../core/chat/notifier.ts";
import { SECOND_MS } from "../../../core/util/clock.ts";
import { clip, oneLine } from "../../../core/util/text.ts";
import { parseAnswer } from "../../kit/failures.ts";
import { createHttp, type HttpAnswer } from "../../kit/http.ts";
import { type Meaning, refusalBy } from "../kit/failures.ts";
import { acknowledgeLabel, bodyOf } from "../kit/words.ts";
import type { PushoverSettings } from "./settings.ts";

const [NORMAL, HIGH, EMERGENCY] = ["0", "1", "2"];
const MAX_URL = 512;

const done = z.object({ status: z.literal(1) });
const queued = done.extend({ receipt: z.string().optional(), info: z.string().optional() });
const receipt = done.extend({ acknowledged: z.number(), expired: z.number() });
const limits = z.object({ limit: z.number(), remaining: z.number() });
/** A refusal has a key for each field at fault. */
const faulted = z.object({ token: z.string().optional(), user: z.string().optional() });

function meaningOf({ status, json }: HttpAnswer): Meaning | undefined {
  const { token, user } = faulted.safeParse(json).data ?? {};
  if (status === 429) return ["quota", "the month's messages are spent; buy more, or wait for next month"];
  if (token) return ["credentials", "it refuses the application's token; replace it"];
  if (user) return ["rejected", "the user key is unknown, or has no device; correct the contact"];
  return status === 400 ? ["rejected", "it refuses the request; check `sound`"] : undefined;
}

const seconds = (ms: number) => String(Math.ceil(ms / SECOND_MS));

/** A receipt is polled, since its callback is not signed and would need a public address. */
export function open(settings: PushoverSettings, { clock }: NotifierHost): Notifier {
  const { api_url, token, proxy, sound, repeat_every, repeat_for } = settings;
  const http = createHttp({ platform: "Pushover", proxy, clock });

  async function ask<T>(path: string, schema: z.ZodType<T>, signal: AbortSignal, form?: Record<string, string>) {
    const [url, fields] = [`${api_url}/1/${path}.json`, new URLSearchParams({ token, ...form })];
    const answer = await (form
      ? http.request(url, { body: fields, signal })
      : http.request(`${url}?${fields}`, { signal }));
    if (!answer.ok) throw refusalBy("Pushover", answer, undefined, meaningOf(answer));
    return parseAnswer("Pushover", schema, answer.json);
  }

  function urgencyOf({ severity, acknowledge }: Summons): Record<string, string> {
    if (severity !== "critical") return { priority: NORMAL };
    const repeating = acknowledge && { priority: EMERGENCY, retry: seconds(repeat_every), expire: seconds(repeat_for) };
    return { priority: HIGH, ...repeating, ...(sound && { sound }) };
  }

  return {
    async send(summons, signal) {
      const url = summons.acknowledge?.url;
      const sent = await ask("messages", queued, signal, {
        user: summons.address,
        title: clip(oneLine(summons.title), 250),
        message: clip(bodyOf(summons), 1024),
        ...urgencyOf(summons),
        ...(url && url.length <= MAX_URL && { url, url_title: acknowledgeLabel(summons) }),
      });
      if (sent.info?.includes("no active devices")) {
        throw new ChannelError("rejected", "The person has no device at Pushover; they must sign in to its app.");
      }
      return { ref: sent.receipt, awaitsOutcome: sent.receipt !== undefined };
    },

    async poll({ ref }, signal) {
      const { acknowledged, expired } = await ask(`receipts/${ref}`, receipt, signal);
      if (acknowledged) return { kind: "acknowledged" };
      return expired ? { kind: "missed", why: "not acknowledged" } : undefined;
    },

    cancel: async (ref, signal) => void (await ask(`receipts/${ref}/cancel`, done, signal, {})),

    async check(signal) {
      const { limit, remaining } = await ask("apps/limits", limits, signal);
      if (remaining <= 0) throw new ChannelError("quota", "Pushover's messages for this month are spent; buy more.");
      return `${remaining} of ${limit} messages left this month`;
    },
  };
}
