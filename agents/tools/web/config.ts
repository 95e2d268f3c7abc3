import { z } from "zod";
import { duration } from "../../../core/config/fields.ts";
import { hostRule } from "../../../core/net/hosts.ts";

export const webSections = {
  web: z
    .strictObject({
      allowed_hosts: z
        .array(hostRule)
        .default([])
        .describe("Names, *.wildcards, addresses or CIDR ranges, with optional :port; without any, no fetch_url"),
      timeout: duration.prefault("20s").describe("For one fetch, redirects included"),
      max_kb: z.int().positive().default(1024).describe("Read from one page, after decompression"),
    })
    .prefault({}),
};
