import { randomBytes } from "node:crypto";
import { DomUtils, parseDocument } from "htmlparser2";
import { getExpectedTwilioSignature } from "twilio/lib/webhooks/webhooks.js";
import { z } from "zod";
import { postCallback } from "../../channels/support/callbacks.ts";
import { type Reply, type ServerRequest, startServer } from "../../channels/support/server.ts";

const ACCOUNT = `AC${"0f".repeat(16)}`;
const TOKEN = "twilio-auth-token-5b1c9e";
const FROM = "+15555550199";

const common = { To: z.string(), From: z.string(), StatusCallback: z.url().optional() };
const callForm = z.strictObject({ ...common, Twiml: z.string().max(4000), Timeout: z.string().regex(/^\d+$/) });
const smsForm = z.strictObject({ ...common, Body: z.string().min(1).max(1600) });

const refuse = (status: number, code: number, message: string): Reply => ({
  status,
  body: { code, message, more_info: `https://www.twilio.com/docs/errors/${code}`, status },
});

/** Throws for what Twilio's parser would refuse, and for any verb that the emulator does not act out. */
function readTwiml(twiml: string) {
  if (/&(?!#\d+;|\w+;)|\p{Cc}/u.test(twiml)) throw new Error(`Not XML: ${twiml}`);
  const document = parseDocument(twiml, { xmlMode: true });
  const elements = DomUtils.findAll(() => true, document.children);
  const [root, ...verbs] = elements.map(({ name }) => name);
  if (root !== "Response" || verbs.some((verb) => !/^(Say|Gather|Message)$/.test(verb)))
    throw new Error(`Not TwiML: ${twiml}`);
  return {
    words: DomUtils.textContent(elements.slice(0, 1)),
    action: elements.find(({ name }) => name === "Gather")?.attribs.action,
  };
}

export interface Call {
  sid: string;
  to: string;
  /** What whoever answers hears first. */
  said: string;
  status: string;
  /** Picks up, presses each of `keys` when asked, and hangs up. With no keys it is voicemail. Returns all that was heard. */
  answer(keys?: string): Promise<string[]>;
  miss(status?: "no-answer" | "busy" | "failed"): Promise<void>;
}

export interface Sms {
  sid: string;
  to: string;
  body: string;
  status: string;
  errorCode?: number;
  deliver(): Promise<void>;
  fail(errorCode?: number): Promise<void>;
}

/** Twilio's Calls and Messages, and the phones at their far end. Callbacks are signed by Twilio's own SDK. */
export async function startTwilio() {
  const calls: Call[] = [];
  const messages: Sms[] = [];
  const state = { outOfQuota: false, lostAnswer: undefined as "cut" | "hang" | undefined, smsUrl: "" };

  async function callBack(url: string, fields: Record<string, string>) {
    const form = { AccountSid: ACCOUNT, ApiVersion: "2010-04-01", ...fields };
    const headers = {
      "content-type": "application/x-www-form-urlencoded",
      "x-twilio-signature": getExpectedTwilioSignature(TOKEN, url, form),
    };
    return postCallback(url, { headers, body: String(new URLSearchParams(form)) });
  }

  async function fetchTwiml(url: string, fields: Record<string, string>) {
    const { ok, status, text } = await callBack(url, fields);
    if (!ok) throw new Error(`Twilio's callback was answered with ${status}: ${text}`);
    return readTwiml(text);
  }

  function place({ To, From, Twiml, StatusCallback }: z.output<typeof callForm>): Call {
    const first = readTwiml(Twiml);
    const fields = { CallSid: `CA${randomBytes(16).toString("hex")}`, To, From, Direction: "outbound-api" };
    async function end(status: string) {
      call.status = status;
      if (StatusCallback) await callBack(StatusCallback, { ...fields, CallStatus: status });
    }
    const call: Call = {
      sid: fields.CallSid,
      to: To,
      said: first.words,
      status: "queued",
      async answer(keys = "") {
        call.status = "in-progress";
        const heard = [first];
        for (const Digits of keys) {
          const action = heard.at(-1)?.action;
          if (action) heard.push(await fetchTwiml(action, { ...fields, CallStatus: call.status, Digits }));
        }
        await end("completed");
        return heard.map(({ words }) => words);
      },
      miss: (status = "no-answer") => end(status),
    };
    calls.push(call);
    return call;
  }

  function send({ To, From, Body, StatusCallback }: z.output<typeof smsForm>): Sms {
    async function end(status: string, errorCode?: number) {
      Object.assign(sms, { status, errorCode });
      const fields = { MessageSid: sms.sid, To, From, ...(errorCode && { ErrorCode: String(errorCode) }) };
      if (!StatusCallback) return;
      await callBack(StatusCallback, { MessageSid: sms.sid, To, From, MessageStatus: "sent" });
      await callBack(StatusCallback, { ...fields, MessageStatus: status });
    }
    const sms: Sms = {
      sid: `SM${randomBytes(16).toString("hex")}`,
      to: To,
      body: Body,
      status: "queued",
      deliver: () => end("delivered"),
      fail: (errorCode = 30003) => end("undelivered", errorCode),
    };
    messages.push(sms);
    return sms;
  }

  async function create(isCall: boolean, request: ServerRequest): Promise<Reply> {
    const form = Object.fromEntries(await request.form());
    if (state.outOfQuota)
      return isCall ? refuse(403, 10001, "Account is not active") : refuse(429, 63038, "Daily messages limit exceeded");
    if (!/^\+(?!999)\d{7,15}$/.test(String(form.To)))
      return refuse(400, 21211, `Invalid 'To' Phone Number: ${form.To}`);
    if (form.From !== FROM) return refuse(400, isCall ? 21210 : 21606, `The 'From' number ${form.From} is not yours`);
    const { sid, status } = isCall ? place(callForm.parse(form)) : send(smsForm.parse(form));
    const lost = state.lostAnswer;
    state.lostAnswer = undefined;
    return lost ?? { status: 201, body: { sid, status } };
  }

  const server = await startServer({
    http(request) {
      if (request.headers.authorization !== `Basic ${btoa(`${ACCOUNT}:${TOKEN}`)}`)
        return refuse(401, 20003, "Authenticate");
      const route = `${request.method} ${request.path.replace(`/2010-04-01/Accounts/${ACCOUNT}`, "")}`;
      if (route === "POST /Calls.json" || route === "POST /Messages.json") return create(/Calls/.test(route), request);
      if (route === "GET .json")
        return { body: { friendly_name: "Acme", status: state.outOfQuota ? "suspended" : "active", type: "Full" } };
      if (route === "GET /IncomingPhoneNumbers.json") {
        const own = request.query.get("PhoneNumber") === FROM;
        return { body: { incoming_phone_numbers: own ? [{ phone_number: FROM, sms_url: state.smsUrl }] : [] } };
      }
      const call = calls.find(({ sid }) => route === `GET /Calls/${sid}.json`);
      if (call) return { body: { sid: call.sid, status: call.status } };
      const sms = messages.find(({ sid }) => route === `GET /Messages/${sid}.json`);
      if (sms) return { body: { sid: sms.sid, status: sms.status, error_code: sms.errorCode ?? null } };
      return refuse(404, 20404, "The requested resource was not found");
    },
  });

  return {
    server,
    /** The `[notifiers.*]` table. */
    settings: { type: "twilio", account_sid: ACCOUNT, auth_token: TOKEN, from: FROM, api_url: server.url },
    calls,
    messages,
    refuseForQuota(refusing = true) {
      state.outOfQuota = refusing;
    },
    /** The next call or SMS goes out, but the connection is cut or hangs before the answer. */
    loseNextAnswer(how: "cut" | "hang" = "cut") {
      state.lostAnswer = how;
    },
    /** Sets the number's messaging webhook, as an admin does in Twilio's console. */
    useCallback(url: string) {
      state.smsUrl = url;
    },
    /** Texts the account's number, and returns the SMS that comes back, or "". */
    async reply(from: string, text: string) {
      const url = state.smsUrl;
      if (!url) throw new Error("Call useCallback before anyone replies.");
      const MessageSid = `SM${randomBytes(16).toString("hex")}`;
      return (await fetchTwiml(url, { MessageSid, SmsStatus: "received", From: from, To: FROM, Body: text })).words;
    },
    stop: server.stop,
  };
}
