import { createHash, randomInt } from "node:crypto";
import { OpenApiUtil } from "@alicloud/openapi-core";
import { z } from "zod";
import { postCallback } from "../../channels/support/callbacks.ts";
import { type Reply, type ServerRequest, startServer } from "../../channels/support/server.ts";

const KEY = { access_key_id: "LTAI5tExampleKeyId", access_key_secret: "aliyun-key-secret-7f3a" };
const [SIGN_NAME, FROM] = ["值班室", "057100000000"];
const TEMPLATES: Record<string, string> = {
  SMS_1: "告警：{title}",
  SMS_2: "告警：{title}，回复{reply}认领",
  SMS_3: "验证码{code}",
  TTS_1: "告警：{title}",
  TTS_2: "告警：{title}，认领请按1",
  TTS_3: "已认领",
};
const MOBILE = /^(1[3-9]\d{9}|852\d{8})$/;
const URL_LIKE = /:\/\/|\w\.(com|cn|net)\b|\d+(\.\d+){3}/;

const text = z.string();
const call = { CalledNumber: text, CalledShowNumber: text.optional(), PlayTimes: z.enum(["1", "2", "3"]) };
const PARAMETERS = {
  SendSms: z.strictObject({ PhoneNumbers: text, SignName: text, TemplateCode: text, TemplateParam: text }),
  QuerySendDetails: z.strictObject({
    PhoneNumber: text,
    BizId: text,
    SendDate: text,
    PageSize: text,
    CurrentPage: text,
  }),
  GetSmsTemplate: z.strictObject({ TemplateCode: text }),
  SingleCallByTts: z.strictObject({ ...call, TtsCode: text, TtsParam: text }),
  IvrCall: z.strictObject({
    ...call,
    CalledShowNumber: text,
    StartCode: text,
    StartTtsParams: text,
    "MenuKeyMap.1.Key": z.literal("1"),
    "MenuKeyMap.1.Code": z.literal("TTS_3"),
    Timeout: text,
  }),
  QueryCallDetailByCallId: z.strictObject({ CallId: text, ProdId: text, QueryDate: text.regex(/^\d{13}$/) }),
};

const ok = (more: object): Reply => ({ body: { Code: "OK", Message: "OK", RequestId: "1", ...more } });
const refuse = (Code: string, status = 200): Reply => ({ status, body: { Code, Message: Code, RequestId: "1" } });
const newId = () => `${randomInt(1e12)}^${randomInt(1e12)}`;
const today = () => new Date().toLocaleDateString("sv", { timeZone: "Asia/Shanghai" }).replaceAll("-", "");

interface Sent {
  id: string;
  to: string;
  words: string;
  /** Of a call. */
  product?: string;
  /** Set it to end an SMS (2 failed, 3 delivered) or a call (such as 200003, not answered). */
  state?: number;
}

/** Alibaba Cloud's SMS and voice services, each on its own port. Signatures are judged by its SDK. */
export async function startAliyun() {
  const sent: Sent[] = [];
  const nonces = new Set<string | undefined>();
  const state = { outOfQuota: false, approved: true };

  function refusalOf({ method, path, query, headers, body }: ServerRequest) {
    const hash = createHash("sha256").update(body).digest("hex");
    const request = { method, pathname: path, query: Object.fromEntries(query), headers };
    const expected = OpenApiUtil.getAuthorization(
      request,
      "ACS3-HMAC-SHA256",
      hash,
      KEY.access_key_id,
      KEY.access_key_secret,
    );
    if (headers.authorization !== expected || headers["x-acs-content-sha256"] !== hash) return "SignatureDoesNotMatch";
    if (!/^[\d-]{10}T[\d:]{8}Z$/.test(headers["x-acs-date"] ?? "")) return "InvalidTimeStamp.Format";
    if (nonces.has(headers["x-acs-signature-nonce"])) return "SignatureNonceUsed";
    nonces.add(headers["x-acs-signature-nonce"]);
    return headers["x-acs-version"] === "2017-05-25" ? undefined : "InvalidVersion";
  }

  function send(to: string, template: string, json: string, product?: string): Reply {
    const variables = z.record(text, text).parse(JSON.parse(json));
    const values = Object.values(variables);
    if (state.outOfQuota) return refuse("isv.AMOUNT_NOT_ENOUGH");
    if (!MOBILE.test(to)) return refuse("isv.MOBILE_NUMBER_ILLEGAL");
    if (!template.startsWith(product ? "TTS" : "SMS") || !TEMPLATES[template])
      return refuse("isv.SMS_TEMPLATE_ILLEGAL");
    if (product ? json.length >= 250 : values.some(({ length }) => length > 35))
      return refuse("isv.PARAM_LENGTH_LIMIT");
    if (values.some((value) => URL_LIKE.test(value))) return refuse("isv.PARAM_NOT_SUPPORT_URL");
    const names = TEMPLATES[template].match(/(?<=\{)\w+/g) ?? [];
    if (names.some((name) => !variables[name])) return refuse("isv.TEMPLATE_MISSING_PARAMETERS");
    const id = newId();
    sent.push({ id, to, product, words: TEMPLATES[template].replace(/\{(\w+)\}/g, (_, name) => variables[name]) });
    return ok(product ? { CallId: id } : { BizId: id });
  }

  const actions: Record<string, Record<string, (query: Record<string, string>) => Reply>> = {
    sms: {
      SendSms: ({ SignName, PhoneNumbers, TemplateCode, TemplateParam }) =>
        SignName === SIGN_NAME ? send(PhoneNumbers, TemplateCode, TemplateParam) : refuse("isv.SMS_SIGNATURE_ILLEGAL"),
      QuerySendDetails({ BizId, PhoneNumber, SendDate }) {
        const found = sent.filter(({ id, to }) => id === BizId && to === PhoneNumber && SendDate === today());
        const details = found.map(({ state = 1 }) => ({
          SendStatus: state,
          ...(state === 2 && { ErrCode: "MOBILE_NOT_ON_SERVICE" }),
        }));
        return ok({ TotalCount: details.length, SmsSendDetailDTOs: { SmsSendDetailDTO: details } });
      },
      GetSmsTemplate: ({ TemplateCode }) =>
        TEMPLATES[TemplateCode]
          ? ok({ TemplateStatus: state.approved ? "1" : "0" })
          : refuse("isv.SMS_TEMPLATE_ILLEGAL"),
    },
    call: {
      SingleCallByTts: ({ CalledNumber, TtsCode, TtsParam }) => send(CalledNumber, TtsCode, TtsParam, "11000000300006"),
      IvrCall: ({ CalledNumber, CalledShowNumber, StartCode, StartTtsParams }) =>
        CalledShowNumber === FROM
          ? send(CalledNumber, StartCode, StartTtsParams, "11000000300005")
          : refuse("isv.DISPLAY_NUMBER_ILLEGAL"),
      QueryCallDetailByCallId({ CallId, ProdId }) {
        const ended = sent.find(({ id, product }) => id === CallId && product === ProdId)?.state;
        return ok(ended ? { Data: JSON.stringify({ state: String(ended), duration: ended <= 200001 ? 12 : 0 }) } : {});
      },
    },
  };

  const serve = (service: string) =>
    startServer({
      http(request) {
        const [refusal, action = ""] = [refusalOf(request), request.headers["x-acs-action"]];
        if (refusal) return refuse(refusal, 400);
        if (!actions[service][action]) return refuse("InvalidAction.NotFound", 404);
        return actions[service][action](PARAMETERS[action].parse(Object.fromEntries(request.query)));
      },
    });
  const [sms, voice] = [await serve("sms"), await serve("call")];

  return {
    servers: [sms, voice],
    settings: {
      type: "aliyun",
      ...KEY,
      callback_secret: "c0ffee".repeat(5),
      sms: {
        api_url: sms.url,
        sign_name: SIGN_NAME,
        template: "SMS_1",
        reply_template: "SMS_2",
        code_template: "SMS_3",
      },
      call: {
        api_url: voice.url,
        from: FROM,
        template: "TTS_1",
        key_template: "TTS_2",
        acknowledged_template: "TTS_3",
      },
    },
    sent,
    state,
    /** Pushes a batch of receipts or replies, unsigned. */
    push: (url: string, batch: object[]) => postCallback(url, { headers: {}, body: JSON.stringify(batch) }),
  };
}
