import { z } from "zod";
import { baseUrl, text } from "../../../core/config/fields.ts";
import { httpFields } from "../../clients/http.ts";
import { sourceFields } from "../../clients/settings.ts";

const repository = z
  .string()
  .regex(/^(?!(.*\/)?\.+(\/|$))[\w.-]+(\/[\w.-]+)+$/, 'must be a path such as "acme/checkout"');

const forge = <Type extends string>(type: Type, publicUrl: string) =>
  z.strictObject({
    type: z.literal(type),
    url: baseUrl.prefault(publicUrl).describe("The address of its REST API"),
    token: httpFields.token,
    repositories: z
      .union(
        [z.array(repository).min(1), z.record(text, repository)],
        'must list paths such as "acme/checkout", or map services to them',
      )
      .describe("The only repositories that can be asked about: a list, or a table by service"),
    allow_writes: z.boolean().default(false).describe("Offer the tool that opens a ticket"),
    timeout: httpFields.timeout,
    ...sourceFields,
  });

export const forgeSchema = z.discriminatedUnion("type", [
  forge("github", "https://api.github.com"),
  forge("gitlab", "https://gitlab.com/api/v4"),
]);

export type ForgeSettings = z.output<typeof forgeSchema>;
