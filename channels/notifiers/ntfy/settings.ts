import { z } from "zod";
import { baseUrl, secret, text } from "../../../core/config/fields.ts";
import { bothOrNeither } from "../kit/credentials.ts";
import { httpKeys } from "../kit/service.ts";

export const ntfySettings = z
  .strictObject({
    type: z.literal("ntfy"),
    ...httpKeys,
    // No default: on a public server, whoever guesses a topic reads its pages and can acknowledge them.
    url: baseUrl.describe("The server, without a topic"),
    token: secret(text).optional().describe("An access token that may write to people's topics"),
    username: text.optional().describe("With password, instead of a token"),
    password: secret(text).optional(),
  })
  .superRefine(bothOrNeither)
  .refine(({ token, username }) => !token || !username, { path: ["token"], error: "cannot be set beside username" });

export type NtfySettings = z.output<typeof ntfySettings>;
