import { createHmac } from "node:crypto";
import type { Callback } from "../../../core/chat/channel.ts";
import { Refusal } from "../../../core/util/errors.ts";
import { bearerToken, sameSecret } from "../../../core/util/secrets.ts";

/** What a sender's own authentication came to. */
export type Proof = "valid" | "absent" | { wrong: string };

/** Checks a hex HMAC-SHA256. */
export function hmacProof(signature: string | undefined, secret: string, ...signed: (string | Buffer)[]): Proof {
  if (signature === undefined) return "absent";
  const hmac = createHmac("sha256", secret);
  for (const part of signed) hmac.update(part);
  return sameSecret(signature.toLowerCase(), hmac.digest("hex")) ? "valid" : { wrong: "The signature is wrong." };
}

/** GitHub's form, which other tools have taken up. */
export const hubSignatureProof = ({ headers, body }: Callback, { secret }: { secret: string }): Proof =>
  hmacProof(headers["x-hub-signature-256"]?.replace(/^sha256=/, ""), secret, body);

/** A request passes with a valid proof or the plain secret. A wrong proof is refused even beside the secret. */
export function demandProof(proof: Proof, request: Callback, secret: string, table: string): void {
  if (typeof proof === "object") {
    throw new Refusal(401, "wrong_signature", `${proof.wrong} Compare the sender's settings with [${table}].`);
  }
  if (proof === "valid" || offeredSecrets(request).some((offered) => sameSecret(offered, secret))) return;
  const remedy = `Send the secret of [${table}] as a Bearer token, a Basic password or ?token=.`;
  throw new Refusal(401, "wrong_secret", `The secret is missing or wrong. ${remedy}`);
}

function offeredSecrets({ headers, query }: Callback): (string | undefined)[] {
  const basic = /^basic +(\S+)/i.exec(headers.authorization ?? "")?.[1] ?? "";
  const login = Buffer.from(basic, "base64").toString();
  // A secret is pasted into an address as it is, and there a + reads as a space.
  const inAddress = [query.token, query.token?.replaceAll(" ", "+")];
  return [bearerToken(headers.authorization), login.replace(/^[^:]*:/, ""), ...inAddress];
}
