import { z } from "zod";
import { duration, httpUrl, secret, text } from "../../core/config/fields.ts";

const groups = z.array(text).default([]);

const isSafeToAsk = (url: string) => /^https:|^http:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(\/|$)/i.test(url);

/** One `[oidc.*]` table. */
export const providerSchema = z.strictObject({
  issuer: httpUrl.refine(isSafeToAsk, "must start with https://, unless the provider is on this machine"),
  client_id: text,
  client_secret: secret(text).optional().describe("Leave it out for a public client"),
  client_auth: z.enum(["basic", "post"]).default("basic").describe("How the provider wants the secret sent"),
  label: text.optional().describe("On the button. Default: the table's name"),
  scopes: z.array(text).default(["profile", "email", "groups"]).describe("Asked for besides openid"),
  groups_claim: text.default("groups").describe("A claim's name, or a path with dots"),
  person_claim: text.optional().describe("A claim that holds the name of a [people.*] table"),
  roles: z
    .strictObject({ admin: groups, operator: groups, viewer: groups })
    .refine((roles) => Object.values(roles).flat().length > 0, 'must name a group, as in roles.admin = ["sre-leads"]')
    .describe("The groups that have each role"),
  lifetime: duration.prefault("12h").describe("How long before the provider is asked again"),
});

export type ProviderSettings = z.output<typeof providerSchema>;

export interface AccessConfig {
  oidc: Record<string, ProviderSettings>;
  server: { public_url?: string; sign_in_lifetime: number };
}
