import * as oidc from "openid-client";
import type { Directory } from "../../core/chat/directory.ts";
import type { Actor } from "../../core/chat/roles.ts";
import { cleanText, clip } from "../../core/util/text.ts";
import type { ProviderSettings } from "./config.ts";

const TIMEOUT_SECONDS = 10;
const HIGHEST_FIRST = ["admin", "operator", "viewer"] as const;

type Claims = Record<string, unknown> & { sub: string };

/** What ties a provider's answer to the browser that asked. */
export interface Challenge {
  verifier: string;
  state: string;
  nonce: string;
}

/** Asked afresh for each step: sign-ins are rare, and a provider that was down or has moved needs no restart. */
function discover({ issuer, client_id, client_secret, client_auth }: ProviderSettings) {
  const sendSecret = client_auth === "basic" ? oidc.ClientSecretBasic : oidc.ClientSecretPost;
  const url = new URL(issuer);
  return oidc.discovery(url, client_id, undefined, client_secret ? sendSecret(client_secret) : oidc.None(), {
    timeout: TIMEOUT_SECONDS,
    // The config allows plain HTTP only on this machine.
    execute: url.protocol === "http:" ? [oidc.allowInsecureRequests] : [],
  });
}

export async function beginSignIn(settings: ProviderSettings, callbackUrl: string) {
  const challenge = { verifier: oidc.randomPKCECodeVerifier(), state: oidc.randomState(), nonce: oidc.randomNonce() };
  const url = oidc.buildAuthorizationUrl(await discover(settings), {
    redirect_uri: callbackUrl,
    scope: [...new Set(["openid", ...settings.scopes])].join(" "),
    code_challenge: await oidc.calculatePKCECodeChallenge(challenge.verifier),
    code_challenge_method: "S256",
    state: challenge.state,
    nonce: challenge.nonce,
  });
  return { url, challenge };
}

export async function finishSignIn(settings: ProviderSettings, returnedTo: URL, challenge: Challenge): Promise<Claims> {
  const provider = await discover(settings);
  const tokens = await oidc.authorizationCodeGrant(provider, returnedTo, {
    pkceCodeVerifier: challenge.verifier,
    expectedState: challenge.state,
    expectedNonce: challenge.nonce,
  });
  const claims = tokens.claims();
  if (!claims) throw new Error("The provider sent no ID token.");
  // Some providers put nothing but the subject in the ID token.
  const isWhole = [settings.groups_claim, settings.person_claim ?? "sub"].every((name) => claimAt(claims, name));
  if (isWhole || !provider.serverMetadata().userinfo_endpoint) return claims;
  return { ...(await oidc.fetchUserInfo(provider, tokens.access_token, claims.sub)), ...claims };
}

/** A claim's own name may have dots in it, as when it is a URL. */
const claimAt = (claims: Claims, name: string): unknown =>
  claims[name] ?? name.split(".").reduce<unknown>((value, key) => Object(value)[key], claims);

export const groupsIn = (claims: Claims, { groups_claim }: ProviderSettings): unknown[] =>
  [claimAt(claims, groups_claim) ?? []].flat();

/** The role is the highest that any of the groups has, also for someone whom `[people]` names. */
export function actorFrom(claims: Claims, id: string, settings: ProviderSettings, directory: Directory): Actor {
  const groups = groupsIn(claims, settings);
  const role = HIGHEST_FIRST.find((role) => settings.roles[role].some((group) => groups.includes(group))) ?? "none";
  const personName = settings.person_claim && claimAt(claims, settings.person_claim);
  if (typeof personName === "string" && directory.people.has(personName)) {
    return { id: `person:${personName}`, name: personName, role };
  }
  const name = String(claims.name || claims.preferred_username || claims.email || claims.sub);
  return { id: `oidc:${id}:${encodeURIComponent(claims.sub)}`, name: clip(cleanText(name), 100), role };
}
