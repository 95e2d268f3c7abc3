import { z } from "zod";
import { ChannelError } from "../../../core/chat/channel.ts";
import type { Summons } from "../../../core/chat/notifier.ts";
import { HOUR_MS, later } from "../../../core/util/clock.ts";
import type { Api } from "./api.ts";
import type { Sender } from "./sender.ts";
import type { AliyunSettings } from "./settings.ts";
import { dialled, variable } from "./variables.ts";

const MAX_VARIABLE = 35;
const [FAILED, DELIVERED] = [2, 3];
const APPROVED = "1";

const detail = z.object({ SendStatus: z.number(), ErrCode: z.string().optional() });
const details = z.object({ SmsSendDetailDTOs: z.object({ SmsSendDetailDTO: z.array(detail) }).optional() });
const reviewed = z.object({ TemplateStatus: z.coerce.string() });

const dayInBeijing = (at: Date) =>
  later(at, 8 * HOUR_MS)
    .toISOString()
    .slice(0, 10)
    .replaceAll("-", "");

export function smsSender(api: Api, settings: NonNullable<AliyunSettings["sms"]>, hearsReplies: boolean): Sender {
  const { sign_name, template, reply_template, code_template } = settings;

  function templateFor({ code, acknowledge, ...summons }: Summons): [template: string, variables: object] {
    const title = variable(summons.title, MAX_VARIABLE);
    if (code)
      return code_template ? [code_template, { code }] : [template, { title: title.includes(code) ? title : code }];
    if (acknowledge && reply_template && hearsReplies) return [reply_template, { title, reply: acknowledge.reply }];
    return [template, { title }];
  }

  return {
    async send(summons, signal) {
      const [TemplateCode, variables] = templateFor(summons);
      const message = { SignName: sign_name, TemplateCode, TemplateParam: JSON.stringify(variables) };
      const sent = z.object({ BizId: z.string() });
      return (await api("SendSms", { PhoneNumbers: dialled(summons.address), ...message }, sent, signal)).BizId;
    },

    async poll({ ref, address, at }, signal) {
      const query = {
        PhoneNumber: dialled(address),
        BizId: ref,
        SendDate: dayInBeijing(at),
        PageSize: 1,
        CurrentPage: 1,
      };
      const [sms] = (await api("QuerySendDetails", query, details, signal)).SmsSendDetailDTOs?.SmsSendDetailDTO ?? [];
      if (sms?.SendStatus === FAILED) return { kind: "missed", why: `not delivered (${sms.ErrCode ?? "no reason"})` };
      return sms?.SendStatus === DELIVERED ? { kind: "delivered" } : undefined;
    },

    async check(signal) {
      for (const TemplateCode of [template, reply_template, code_template].filter(Boolean)) {
        if ((await api("GetSmsTemplate", { TemplateCode }, reviewed, signal)).TemplateStatus === APPROVED) continue;
        throw new ChannelError("rejected", `Alibaba Cloud has not approved ${TemplateCode}; see its SMS console.`);
      }
      return "SMS templates approved";
    },
  };
}
