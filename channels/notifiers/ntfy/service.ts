import { z } from "zod";
import { baseUrl, secret, text } from "../../../core/config/fields.ts";
import { bothOrNeither } from "../kit/credentials.ts";
import { addressRule, defineService, httpKeys } from "../kit/service.ts";

const settings = z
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

export type NtfySettings = z.output<typeof settings>;

export const ntfy = defineService({
  settings,
  traits: () => ({
    ways: ["push"],
    problemWithAddress: addressRule(/^[\w-]{1,64}$/, "Write only the topic's name: up to 64 letters, digits, _ and -."),
  }),
  load: () => import("./notifier.ts"),
});
