import { z } from "zod";
import type { Notifier, NotifierHost } from "../../../core/chat/notifier.ts";
import { clipBytes, oneLine } from "../../../core/util/text.ts";
import { parseAnswer } from "../../kit/failures.ts";
import { createHttp, type HttpAnswer } from "../../kit/http.ts";
import { basicAuthorization } from "../kit/credentials.ts";
import { type Meaning, refusalBy } from "../kit/failures.ts";
import { bodyOf } from "../kit/words.ts";
import type { BarkSettings } from "./settings.ts";

const success = z.object({ code: z.literal(200) });
const failure = z.object({ message: z.string() });

function meaningOf({ status, json }: HttpAnswer): Meaning | undefined {
  // Its answer to a wrong password.
  if (status === 418) return ["credentials", "check username and password"];
  const gone = /device.?token|Unregistered/i.test(failure.safeParse(json).data?.message ?? "");
  return gone ? ["rejected", "it knows no such device; copy the key from the app again"] : undefined;
}

export function open(
  { url, username, password, volume, sound, proxy }: BarkSettings,
  { clock }: NotifierHost,
): Notifier {
  const http = createHttp({ platform: "Bark", proxy, clock });
  const headers = username ? basicAuthorization(username, password) : undefined;
  // `call` rings for 30 seconds.
  const critical = { level: "critical", volume: String(volume), call: "1", sound };

  async function ask(path: string, schema: z.ZodType, signal: AbortSignal, json?: object) {
    const answer = await http.request(url + path, { headers, json, signal });
    if (!answer.ok) throw refusalBy("Bark", answer, undefined, meaningOf(answer));
    parseAnswer("Bark", schema, answer.json);
  }

  return {
    async send(summons, signal) {
      // All of it has to fit the 4 KB of an iPhone's push.
      await ask("/push", success, signal, {
        device_key: summons.address,
        id: summons.id,
        group: "Dutyroom",
        title: clipBytes(oneLine(summons.title), 250),
        body: clipBytes(bodyOf(summons), 1500),
        url: summons.acknowledge?.url,
        ...(summons.severity === "critical" ? critical : { level: "active" }),
      });
      return {};
    },

    async check(signal) {
      // A ping is answered whatever the password.
      await ask(headers ? "/info" : "/ping", z.object({}), signal);
      return headers ? "signed in" : "reached";
    },
  };
}
