import { z } from "zod";
import type { Clock } from "../../../core/util/clock.ts";
import { parseAnswer } from "../../kit/failures.ts";
import { createHttp } from "../../kit/http.ts";
import { basicAuthorization } from "../kit/credentials.ts";
import { type Meaning, refusalBy } from "../kit/failures.ts";
import type { TwilioSettings } from "./settings.ts";

const SUSPENDED: Meaning = ["quota", "the account is suspended; check its balance"];
const BAD_NUMBER: Meaning = ["rejected", "the number cannot be reached; correct the contact"];
const BAD_SENDER: Meaning = ["rejected", "`from` is not a number of this account that can do this"];
const BARRED_COUNTRY: Meaning = ["rejected", "the number's country is barred; allow it under Geo permissions"];
const TRIAL: Meaning = ["rejected", "a trial account reaches only the numbers verified in Twilio's console"];

export const MEANINGS: Record<number, Meaning> = {
  10001: SUSPENDED,
  10004: ["rate_limited", "too many calls are under way"],
  10005: ["rejected", "calls are turned off for this account; ask Twilio's support"],
  20003: ["credentials", "it refuses the account; check account_sid, auth_token and the balance"],
  20005: SUSPENDED,
  21210: BAD_SENDER,
  21211: BAD_NUMBER,
  21212: BAD_SENDER,
  21214: BAD_NUMBER,
  21215: BARRED_COUNTRY,
  21217: BAD_NUMBER,
  21219: TRIAL,
  21408: BARRED_COUNTRY,
  21606: BAD_SENDER,
  21608: TRIAL,
  21610: ["rejected", "the person once replied STOP, and must reply START"],
  21611: ["rate_limited", "too many messages are waiting"],
  21614: BAD_NUMBER,
  30002: SUSPENDED,
  30003: ["rejected", "the phone is off or out of reach"],
  30005: BAD_NUMBER,
  30006: ["rejected", "the number takes no SMS"],
  30007: ["rejected", "the carrier filtered it"],
  30034: ["rejected", "`from` is not registered for A2P 10DLC; register it in Twilio's console"],
  63038: ["quota", "the account's daily limit of messages is reached"],
};

const failure = z.object({ code: z.number() });

/** Reads a resource of the account, or with `form` makes one. */
export function twilioApi({ account_sid, auth_token, api_url, proxy }: TwilioSettings, clock: Clock) {
  const http = createHttp({ platform: "Twilio", proxy, clock });
  const headers = basicAuthorization(account_sid, auth_token);

  return async <T>(path: string, schema: z.ZodType<T>, signal: AbortSignal, form?: Record<string, string>) => {
    const url = `${api_url}/2010-04-01/Accounts/${account_sid}${path}`;
    const answer = await http.request(url, { headers, body: form && new URLSearchParams(form), signal });
    if (answer.ok) return parseAnswer("Twilio", schema, answer.json);
    const code = failure.safeParse(answer.json).data?.code;
    throw refusalBy("Twilio", answer, code, MEANINGS[code ?? 0]);
  };
}
