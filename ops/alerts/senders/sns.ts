import { createPublicKey, type KeyObject, verify } from "node:crypto";
import { z } from "zod";
import { baseUrl, text } from "../../../core/config/fields.ts";
import { SECOND_MS } from "../../../core/util/clock.ts";
import type { Proof } from "./proof.ts";
import { TryAgain } from "./sender.ts";

export const snsKeys = {
  topics: z
    .array(text.regex(/^arn:[\w-]+:sns:/, "must be a topic's ARN, such as arn:aws:sns:eu-west-1:123456789012:alarms"))
    .min(1, "must name at least one topic")
    .describe("The topics to accept, since any AWS customer can have a message signed"),
  trusted_base: baseUrl.optional().describe("Where certificates and confirmations are fetched, in place of AWS"),
};

type SnsSettings = z.output<z.ZodObject<typeof snsKeys>>;

const field = z.string().nullish();

export const snsEnvelope = z.object({
  Type: z.enum(["Notification", "SubscriptionConfirmation", "UnsubscribeConfirmation"]),
  TopicArn: z.string(),
  Message: z.string(),
  MessageId: field,
  Subject: field,
  Timestamp: field,
  Token: field,
  SubscribeURL: field,
  Signature: field,
  SignatureVersion: field,
  SigningCertURL: field,
});

type Envelope = z.output<typeof snsEnvelope>;

const SIGNED_OF_NOTIFICATION = ["Message", "MessageId", "Subject", "Timestamp", "TopicArn", "Type"] as const;
const SIGNED_OF_OTHERS = ["Message", "MessageId", "SubscribeURL", "Timestamp", "Token", "TopicArn", "Type"] as const;
const HASHES = new Map([
  ["1", "sha1"],
  ["2", "sha256"],
]);
/** The region's form matters: anybody can own a bucket at sns.s3-us-west-2.amazonaws.com. */
const AWS_SNS = /^https:\/\/sns\.[a-z]{2,4}(-[a-z]+)+-\d+\.amazonaws\.com(\.cn)?\//;
const FETCH_WITHIN_MS = 5 * SECOND_MS;
const KEYS_KEPT = 32;

const keys = new Map<string, KeyObject>();

export function isTrusted(url: string, trustedBase?: string): boolean {
  if (!URL.canParse(url)) return false;
  const { href } = new URL(url);
  return trustedBase ? href.startsWith(new URL(`${trustedBase}/`).href) : AWS_SNS.test(href);
}

export async function snsProof(envelope: Envelope, { topics, trusted_base }: SnsSettings): Promise<Proof> {
  const { Type, TopicArn, Signature, SignatureVersion } = envelope;
  if (!topics.includes(TopicArn)) return { wrong: "The topic is not listed in topics." };
  if (!Signature) return "absent";
  const hash = HASHES.get(SignatureVersion ?? "");
  if (!hash) return { wrong: "SignatureVersion must be 1 or 2." };
  const url = envelope.SigningCertURL ?? "";
  if (!isTrusted(url, trusted_base) || !/^[^?#]*\.pem$/.test(url)) return { wrong: "SigningCertURL is not of SNS." };
  const key = await keyAt(url);
  if (!key) return { wrong: "SNS has no certificate at SigningCertURL." };
  const signed = (Type === "Notification" ? SIGNED_OF_NOTIFICATION : SIGNED_OF_OTHERS)
    .filter((name) => typeof envelope[name] === "string")
    .map((name) => `${name}\n${envelope[name]}\n`);
  const isValid = verify(hash, Buffer.from(signed.join("")), key, Buffer.from(Signature, "base64"));
  return isValid ? "valid" : { wrong: "The signature is wrong." };
}

export async function confirmSubscription({ SubscribeURL }: Envelope, { trusted_base }: SnsSettings): Promise<void> {
  if (!SubscribeURL || !isTrusted(SubscribeURL, trusted_base)) throw new Error("SubscribeURL is not of SNS.");
  if ((await fetchText(SubscribeURL)) === undefined) {
    throw new Error("SNS refused the confirmation. Request it again in the SNS console.");
  }
}

async function keyAt(url: string): Promise<KeyObject | undefined> {
  if (keys.has(url)) return keys.get(url);
  const pem = await fetchText(url);
  if (pem === undefined) return undefined;
  if (!pem.includes("-----BEGIN")) throw new TryAgain("Something other than a certificate came from SNS.");
  if (keys.size >= KEYS_KEPT) keys.clear();
  return keys.set(url, createPublicKey(pem)).get(url);
}

/** Undefined for a final refusal. A redirect is one, since it would lead away from the host that was checked. */
async function fetchText(url: string): Promise<string | undefined> {
  try {
    const response = await fetch(url, { redirect: "manual", signal: AbortSignal.timeout(FETCH_WITHIN_MS) });
    const body = await response.text();
    if (response.status >= 500 || response.status === 429) throw new Error(`HTTP ${response.status}`);
    return response.ok ? body : undefined;
  } catch (cause) {
    throw new TryAgain(`Could not reach ${new URL(url).host}`, { cause });
  }
}
