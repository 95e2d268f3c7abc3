import { tablesOf } from "../../core/config/fields.ts";
import { defineFeature } from "../../core/features/feature.ts";
import { onceExpired } from "../../core/retention/policy.ts";
import type { Access } from "./access.ts";
import { type AccessConfig, providerSchema } from "./config.ts";
import { keyRoutes } from "./key-routes.ts";
import { oidcRoutes } from "./oidc-routes.ts";
import { signInRoutes } from "./sign-in-routes.ts";
import { apiKeys, signIns } from "./tables.ts";
/** API keys, and signing in to the console. */
export const accessFeature = defineFeature({
  config: { oidc: tablesOf(providerSchema) },
  retention: { sweep: { intake: [onceExpired(signIns.expiresAt)] }, kept: { madeByPeople: [apiKeys] } },
  open: (runtime, config: AccessConfig, { access }: { access: Access }) => ({
    routes(server) {
      keyRoutes(server, access, runtime);
      signInRoutes(server, access.signIns, runtime.clock, config.server.public_url);
      oidcRoutes(server, runtime, config, access.signIns);
    },
  }),
});
