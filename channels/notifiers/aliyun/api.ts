import { createHash, createHmac, randomUUID } from "node:crypto";
import { z } from "zod";
import type { Clock } from "../../../core/util/clock.ts";
import { parseAnswer } from "../../kit/failures.ts";
import { createHttp } from "../../kit/http.ts";
import { type Meaning, refusalBy } from "../kit/failures.ts";
import type { AliyunSettings } from "./settings.ts";

const SERVICE = "Alibaba Cloud";
const ALGORITHM = "ACS3-HMAC-SHA256";

/** Most come with status 200. The first that matches decides. */
const MEANINGS: [code: RegExp, ...Meaning][] = [
  [/^(InvalidAccessKeyId|SignatureDoesNotMatch)/, "credentials", "check access_key_id and access_key_secret"],
  [/^InvalidTimeStamp/, "credentials", "this machine's clock is wrong"],
  [/RAM_PERMISSION_DENY|^Forbidden/, "credentials", "grant the RAM user the SMS and voice services"],
  [/PRODUCT_UN_?SUBSCRI|ACCOUNT_(NOT_EXISTS|ABNORMAL)/, "credentials", "turn the service on in its console"],
  [/AMOUNT_NOT_ENOUGH|OUT_OF_SERVICE/, "quota", "the balance is spent; top it up"],
  [
    /(DAY|MONTH)_LIMIT_CONTROL/,
    "quota",
    "the account's limit for the day or month is reached; raise it in the console",
  ],
  [/BUSINESS_LIMIT_CONTROL/, "rejected", "this number has had its share for now; add it to the console's allow list"],
  [/^Throttling/, "rate_limited", "requests are coming too fast"],
  [/MOBILE_NUMBER_ILLEGAL/, "rejected", "the number cannot be reached; correct the contact"],
  [/DISPLAY_NUMBER_ILLEGAL/, "rejected", "call.from is not a number of this account"],
  [/SIGN(ATURE)?_/, "rejected", "check that sms.sign_name is approved"],
  [
    /TEMPLATE|PARAM_|_JSON_/,
    "rejected",
    "check that the template is approved, and the names and types of its variables",
  ],
  [/BLACK_KEY_CONTROL/, "rejected", "its content filter objects to the title"],
  [/SYSTEM_ERROR|^InternalError/, "unknown", "it has a fault of its own"],
];

const verdict = z.object({ Code: z.string() });

const sha256 = (text: string) => createHash("sha256").update(text).digest("hex");
const percentEncode = (text: string) =>
  encodeURIComponent(text).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);

export type Parameters = Record<string, string | number | undefined>;
export type Api = ReturnType<typeof aliyunApi>;

/** The SDKs cannot be cancelled, and are many megabytes for six calls. So these are signed here. */
export function aliyunApi({ access_key_id, access_key_secret, proxy }: AliyunSettings, apiUrl: string, clock: Clock) {
  const http = createHttp({ platform: SERVICE, proxy, clock });
  const { host, pathname, href } = new URL(`${apiUrl}/`);

  function signedHeaders(action: string, query: string) {
    // In the order of their names, as they are signed.
    const headers = {
      "x-acs-action": action,
      "x-acs-content-sha256": sha256(""),
      "x-acs-date": clock.now().toISOString().replace(/\.\d+/, ""),
      "x-acs-signature-nonce": randomUUID(),
      "x-acs-version": "2017-05-25",
    };
    const signed = Object.entries({ host, ...headers });
    const names = signed.map(([name]) => name).join(";");
    const lines = signed.map(([name, value]) => `${name}:${value}\n`).join("");
    const request = ["POST", pathname, query, lines, names, sha256("")].join("\n");
    const signature = createHmac("sha256", access_key_secret)
      .update(`${ALGORITHM}\n${sha256(request)}`)
      .digest("hex");
    const authorization = `${ALGORITHM} Credential=${access_key_id},SignedHeaders=${names},Signature=${signature}`;
    return { ...headers, authorization, accept: "application/json" };
  }

  return async <T>(action: string, parameters: Parameters, schema: z.ZodType<T>, signal: AbortSignal): Promise<T> => {
    const query = Object.keys(parameters)
      .filter((name) => parameters[name] !== undefined)
      .sort()
      .map((name) => `${name}=${percentEncode(String(parameters[name]))}`)
      .join("&");
    const answer = await http.request(`${href}?${query}`, {
      method: "POST",
      headers: signedHeaders(action, query),
      signal,
    });
    const code = verdict.safeParse(answer.json).data?.Code;
    if (answer.ok && (code ?? "OK") === "OK") return parseAnswer(SERVICE, schema, answer.json);
    const [, fault, words] = MEANINGS.find(([pattern]) => pattern.test(code ?? "")) ?? [];
    throw refusalBy(SERVICE, answer, code, fault && words ? [fault, words] : undefined);
  };
}
