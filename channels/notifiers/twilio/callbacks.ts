import type { NotifierCallback, NotifierHost, Summons } from "../../../core/chat/notifier.ts";
import { Refusal } from "../../../core/util/errors.ts";
import { inLanguage } from "../../../core/util/language.ts";
import { outcomeOfCall, outcomeOfSms } from "./outcomes.ts";
import { validateRequest } from "./sdk.bundle.ts";
import { askForKey, message, response, say } from "./twiml.ts";

/** `asked` and `told` are the ends of calls with and without something to acknowledge. */
type Occasion = "key" | "asked" | "told" | "sms";

/** The signature covers the query, so a callback names its summons even if the answer to `send` was lost. */
export const urlFor = ({ callbackUrl }: NotifierHost, { id, language }: Summons, on: Occasion) =>
  callbackUrl && `${callbackUrl}?${new URLSearchParams({ id, on, language })}`;

export async function handleCallback({ url, headers, body }: NotifierCallback, authToken: string, host: NotifierHost) {
  const form = Object.fromEntries(new URLSearchParams(body.toString()));
  if (!validateRequest(authToken, headers["x-twilio-signature"] ?? "", url, form)) {
    const remedy = "check auth_token, and that server.public_url is the address that Twilio calls";
    throw new Refusal(401, "bad_signature", `X-Twilio-Signature does not match; ${remedy}.`);
  }
  return { status: 200, contentType: "text/xml; charset=utf-8", body: response(await answer(url, form, host)) };
}

async function answer(url: string, form: Record<string, string | undefined>, host: NotifierHost): Promise<string> {
  const query = new URL(url).searchParams;
  const [id, on] = [query.get("id"), query.get("on")];
  if (!id) {
    if (!form.From || form.Body === undefined) return "";
    const words = await host.report({ kind: "reply", from: form.From, text: form.Body });
    return words ? message(words) : "";
  }

  if (on === "key") {
    const language = query.get("language") === "zh" ? "zh" : "en";
    if (form.Digits !== "1") return askForKey(url, language);
    const words = await host.report({ id, kind: "acknowledged" });
    return say(words ?? inLanguage(language)("Acknowledged.", "已认领。"), language);
  }

  const outcome =
    on === "sms"
      ? outcomeOfSms(form.MessageStatus ?? "", Number(form.ErrorCode))
      : outcomeOfCall(form.CallStatus ?? "", on === "asked");
  if (outcome) await host.report({ id, ...outcome });
  return "";
}
