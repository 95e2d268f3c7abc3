import { ChannelError } from "../../../core/chat/channel.ts";
import type { Notifier, NotifierHost } from "../../../core/chat/notifier.ts";
import type { Way } from "../../../core/chat/ways.ts";
import { aliyunApi } from "./api.ts";
import { handleCallback } from "./callbacks.ts";
import { callSender } from "./calls.ts";
import type { Sender } from "./sender.ts";
import type { AliyunSettings } from "./settings.ts";
import { smsSender } from "./sms.ts";

export function open(settings: AliyunSettings, host: NotifierHost): Notifier {
  const { sms, call, callback_secret } = settings;
  const hears = Boolean(host.callbackUrl && callback_secret);
  const senders: Partial<Record<Way, Sender>> = {
    sms: sms && smsSender(aliyunApi(settings, sms.api_url, host.clock), sms, hears),
    call: call && callSender(aliyunApi(settings, call.api_url, host.clock), call, hears, host.clock),
  };

  function senderOf(way: Way): Sender {
    const sender = senders[way];
    if (!sender) throw new ChannelError("rejected", `[notifiers.${host.id}] has no \`${way}\` table; add one.`);
    return sender;
  }

  return {
    send: async (summons, signal) => ({ ref: await senderOf(summons.way).send(summons, signal), awaitsOutcome: true }),
    poll: async (sent, signal) => senderOf(sent.way).poll(sent, signal),
    handleCallback: (callback) => handleCallback(callback, callback_secret, host),
    async check(signal) {
      const notes = await Promise.all([senders.sms?.check(signal), senders.call?.check(signal)]);
      const deaf = callback_secret && !hears && "keys and replies need server.public_url";
      return [...notes, deaf].filter(Boolean).join("; ");
    },
  };
}
