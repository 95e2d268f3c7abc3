import { z } from "zod";
import { readBody } from "../../alerts/senders/body.ts";
import { time, word, words } from "../../alerts/senders/fields.ts";
import { type Change, type ChangeSender, changeSourceKeys, statusOf } from "./sender.ts";

export const argocdSettings = z.strictObject({ type: z.literal("argocd"), ...changeSourceKeys });

const value = words.transform((text) => (text === "<no value>" ? undefined : text));

/** The fields of examples/alerts/argocd-notifications.yaml. */
const sync = z.object({
  app: word,
  phase: word,
  service: value,
  environment: value,
  namespace: value,
  revision: value,
  revisions: z.array(z.string()).nullish(),
  author: value,
  started_at: time,
  finished_at: time,
  argocd_url: value,
});

export const argocd: ChangeSender = {
  parse({ body }) {
    const { app, phase, argocd_url, ...rest } = sync.parse(readBody(body));
    const status = statusOf(phase);
    if (!status) throw new Error(`"${phase}" is not the phase of a sync.`);
    const change: Change = {
      id: app,
      at: rest.finished_at ?? rest.started_at,
      kind: "deploy",
      service: rest.service ?? app,
      environment: rest.environment ?? rest.namespace,
      version: rest.revision ?? rest.revisions?.join(", "),
      author: rest.author,
      status,
      url: argocd_url && `${argocd_url}/applications/${encodeURIComponent(app)}`,
    };
    return { changes: [change] };
  },
};
