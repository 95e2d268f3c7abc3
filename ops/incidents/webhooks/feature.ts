import { defineFeature } from "../../../core/features/feature.ts";
import { type WebhooksConfig, webhookSections } from "../webhook-config.ts";
import { callWebhooks } from "./deliver.ts";

/** Tells other systems that an incident was acknowledged or has ended. The webhook channel is a chat, and is not this. */
export const webhooksFeature = defineFeature({
  config: webhookSections,
  checkConfig({ webhooks }: WebhooksConfig, check, directory) {
    for (const [id, { teams }] of Object.entries(webhooks))
      check.table(["webhooks", id, "teams"], teams, "teams", [...directory.teams.keys()]);
  },
  open: (runtime, config: WebhooksConfig) => ({ jobs: callWebhooks(runtime, config) }),
});
