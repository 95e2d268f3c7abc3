import { z } from "zod";
import type { Severity } from "../../../core/chat/message.ts";
import type { Notifier, NotifierHost, Summons } from "../../../core/chat/notifier.ts";
import { clipBytes, oneLine } from "../../../core/util/text.ts";
import { parseAnswer } from "../../kit/failures.ts";
import { createHttp } from "../../kit/http.ts";
import { basicAuthorization } from "../kit/credentials.ts";
import { type Meaning, refusalBy } from "../kit/failures.ts";
import { acknowledgeLabel, bodyOf } from "../kit/words.ts";
import type { NtfySettings } from "./settings.ts";

const PRIORITIES: Record<Severity, number> = { critical: 5, warning: 4, info: 3, ok: 3 };
const BAD_TOPIC: Meaning = ["rejected", "the topic's name is not allowed; choose another"];
const MEANINGS: Record<number, Meaning> = {
  40009: BAD_TOPIC,
  40010: BAD_TOPIC,
  40301: ["rejected", "writing to the topic is not allowed; set a token, or grant it with `ntfy access`"],
  42908: ["quota", "the daily limit of messages is reached"],
};

const failure = z.object({ code: z.number() });

/** JSON, because a header holds only ASCII. All of it has to fit the 4 KB of a phone's push. */
function messageOf(summons: Summons) {
  const url = summons.acknowledge?.url;
  return {
    topic: summons.address,
    title: clipBytes(oneLine(summons.title), 250),
    message: clipBytes(bodyOf(summons), 2000),
    priority: PRIORITIES[summons.severity],
    click: url,
    actions: url ? [{ action: "http", label: acknowledgeLabel(summons), url, method: "POST", clear: true }] : undefined,
  };
}

export function open({ url, token, username, password, proxy }: NtfySettings, { clock }: NotifierHost): Notifier {
  const http = createHttp({ platform: "ntfy", proxy, clock });
  const bearer = token ? { authorization: `Bearer ${token}` } : undefined;
  const headers = username ? basicAuthorization(username, password) : bearer;

  async function ask<T>(path: string, schema: z.ZodType<T>, signal: AbortSignal, json?: object) {
    const answer = await http.request(url + path, { headers, json, signal });
    if (answer.ok) return parseAnswer("ntfy", schema, answer.json);
    const code = failure.safeParse(answer.json).data?.code;
    throw refusalBy("ntfy", answer, code, MEANINGS[code ?? 0]);
  }

  return {
    async send(summons, signal) {
      const published = z.object({ id: z.string(), topic: z.literal(summons.address) });
      return { ref: (await ask("/", published, signal, messageOf(summons))).id };
    },

    async check(signal) {
      await ask("/v1/health", z.object({ healthy: z.literal(true) }), signal);
      if (!headers) return "reached, without signing in";
      return `signed in as ${(await ask("/v1/account", z.object({ username: z.string() }), signal)).username}`;
    },
  };
}
