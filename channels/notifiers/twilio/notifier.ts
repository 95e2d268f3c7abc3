import { z } from "zod";
import { ChannelError } from "../../../core/chat/channel.ts";
import type { Notifier, NotifierHost, Summons } from "../../../core/chat/notifier.ts";
import { twilioApi } from "./api.ts";
import { handleCallback, urlFor } from "./callbacks.ts";
import { outcomeOfCall, outcomeOfSms } from "./outcomes.ts";
import type { TwilioSettings } from "./settings.ts";
import { smsOf } from "./sms.ts";
import { speechOf } from "./twiml.ts";

const RING_SECONDS = "45";
/** Ends the `ref` of a call that has nothing to acknowledge, for `poll`. */
const TOLD = ":told";

const resource = z.object({ sid: z.string(), status: z.string(), error_code: z.number().nullish() });
const account = z.object({ friendly_name: z.string(), status: z.string(), type: z.string() });
const numbers = z.object({ incoming_phone_numbers: z.array(z.object({ sms_url: z.string().nullish() })) });

export function open(settings: TwilioSettings, host: NotifierHost): Notifier {
  const api = twilioApi(settings, host.clock);

  function formOf(summons: Summons, statusUrl: string | undefined) {
    return { To: summons.address, From: settings.from, ...(statusUrl && { StatusCallback: statusUrl }) };
  }

  async function call(summons: Summons, signal: AbortSignal) {
    const { sid } = await api("/Calls.json", resource, signal, {
      ...formOf(summons, urlFor(host, summons, summons.acknowledge ? "asked" : "told")),
      Twiml: speechOf(summons, urlFor(host, summons, "key")),
      Timeout: RING_SECONDS,
    });
    return summons.acknowledge ? sid : sid + TOLD;
  }

  async function text(summons: Summons, signal: AbortSignal) {
    const form = { ...formOf(summons, urlFor(host, summons, "sms")), Body: smsOf(summons, Boolean(host.callbackUrl)) };
    return (await api("/Messages.json", resource, signal, form)).sid;
  }

  async function noteOnReplies(signal: AbortSignal) {
    if (!host.callbackUrl) return "keys and replies need server.public_url";
    if (!settings.ways.includes("sms")) return undefined;
    const query = new URLSearchParams({ PhoneNumber: settings.from });
    const [number] = (await api(`/IncomingPhoneNumbers.json?${query}`, numbers, signal)).incoming_phone_numbers;
    if (!number)
      throw new ChannelError("rejected", "`from` is not a number of this Twilio account, so it sends no SMS.");
    if (number.sms_url !== host.callbackUrl)
      return `for replies, set the number's messaging webhook to ${host.callbackUrl}`;
    return undefined;
  }

  return {
    async send(summons, signal) {
      return { ref: await (summons.way === "call" ? call : text)(summons, signal), awaitsOutcome: true };
    },

    async poll({ ref, way }, signal) {
      const path = `/${way === "call" ? "Calls" : "Messages"}/${ref.replace(TOLD, "")}.json`;
      const { status, error_code } = await api(path, resource, signal);
      return way === "call" ? outcomeOfCall(status, !ref.endsWith(TOLD)) : outcomeOfSms(status, error_code);
    },

    handleCallback: (callback) => handleCallback(callback, settings.auth_token, host),

    async check(signal) {
      const { friendly_name, status, type } = await api(".json", account, signal);
      if (status !== "active") throw new ChannelError("quota", `The Twilio account is ${status}; check its balance.`);
      const trial = type === "Trial" && "a trial, which reaches only verified numbers";
      return [friendly_name, trial, await noteOnReplies(signal)].filter(Boolean).join("; ");
    },
  };
}
