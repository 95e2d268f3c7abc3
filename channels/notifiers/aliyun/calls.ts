import { z } from "zod";
import { isRefusal } from "../../../core/chat/channel.ts";
import type { Clock } from "../../../core/util/clock.ts";
import { parseJson } from "../../../core/util/json.ts";
import { answeredCall } from "../kit/calls.ts";
import { spokenTitle } from "../kit/words.ts";
import type { Api } from "./api.ts";
import type { Sender } from "./sender.ts";
import type { AliyunSettings } from "./settings.ts";
import { dialled, variable } from "./variables.ts";

/** All of a call's variables hold under 250 characters, as JSON. */
const MAX_VARIABLE = 110;
const KEY_WAIT_MS = 10_000;
const PRODUCTS = { menu: 11000000300005, notice: 11000000300006 };

const UNDER_WAY = /^(20010[123])?$/;
const ANSWERED = /^20000[018]$/;
const UNANSWERED: Record<string, string> = {
  200002: "busy",
  200003: "no answer",
  200004: "the number is wrong",
  200005: "declined or out of reach",
  200007: "the phone is out of reach",
  200010: "the phone is off",
  200011: "the number is out of service",
};

const placed = z.object({ CallId: z.string() });
const found = z.object({ Code: z.literal("OK"), Data: z.string().nullish() });
const record = z.object({ state: z.union([z.string(), z.number()]).transform(String), duration: z.number().catch(0) });

/** A ref also says what `poll` must know: whether the call had a menu, asked without one, or only told. */
export const refOf = (kind: "menu" | "asked" | "told", callId: string) => `${kind}:${callId}`;

export function callSender(
  api: Api,
  { template, from, key_template, acknowledged_template }: NonNullable<AliyunSettings["call"]>,
  hearsKeys: boolean,
  clock: Clock,
): Sender {
  async function find(CallId: string, ProdId: number, at: Date, signal: AbortSignal) {
    const { Data } = await api("QueryCallDetailByCallId", { CallId, ProdId, QueryDate: at.getTime() }, found, signal);
    return record.safeParse(parseJson(Data ?? "")).data;
  }

  return {
    async send(summons, signal) {
      const call = { CalledNumber: dialled(summons.address), CalledShowNumber: from, PlayTimes: 3 };
      const variables = JSON.stringify({ title: variable(spokenTitle(summons), MAX_VARIABLE) });
      // A menu reaches only the mainland.
      if (summons.acknowledge && key_template && hearsKeys && summons.address.startsWith("+86")) {
        const menu = { "MenuKeyMap.1.Key": "1", "MenuKeyMap.1.Code": acknowledged_template, Timeout: KEY_WAIT_MS };
        const start = { StartCode: key_template, StartTtsParams: variables };
        return refOf("menu", (await api("IvrCall", { ...call, ...start, ...menu }, placed, signal)).CallId);
      }
      const { CallId } = await api(
        "SingleCallByTts",
        { ...call, TtsCode: template, TtsParam: variables },
        placed,
        signal,
      );
      return refOf(summons.acknowledge ? "asked" : "told", CallId);
    },

    async poll({ ref, at }, signal) {
      const [kind, callId = ""] = ref.split(":");
      const call = await find(callId, kind === "menu" ? PRODUCTS.menu : PRODUCTS.notice, at, signal);
      if (!call || UNDER_WAY.test(call.state)) return undefined;
      if (ANSWERED.test(call.state) || call.duration > 0) return answeredCall(kind !== "told");
      return { kind: "missed", why: UNANSWERED[call.state] ?? `the call failed (${call.state})` };
    },

    async check(signal) {
      // Nothing reads a voice template, so a call that was never made is looked up. Only a signed request gets that far.
      await find("0^0", PRODUCTS.notice, clock.now(), signal).catch((error) => {
        if (!(isRefusal(error) && error.code)) throw error;
      });
      return "the voice service takes the key";
    },
  };
}
