import { z } from "zod";
import { readBody } from "../../alerts/senders/body.ts";
import { time, word, words } from "../../alerts/senders/fields.ts";
import { hubSignatureProof } from "../../alerts/senders/proof.ts";
import { type Change, type ChangeSender, changeSourceKeys, statusOf } from "./sender.ts";

export const githubSettings = z.strictObject({ type: z.literal("github"), ...changeSourceKeys });

const user = z.object({ login: words }).nullish();
const common = z.object({ repository: z.object({ name: word }), sender: user });

const deploymentEvent = common.extend({
  deployment: z.object({ sha: word, environment: words, description: words, creator: user }),
  deployment_status: z.object({ id: word, state: word, log_url: words, target_url: words, created_at: time }),
});

const releaseEvent = common.extend({
  action: word,
  release: z.object({ id: word, tag_name: word, name: words, published_at: time, html_url: words }),
});

function readDeployment(sent: unknown): Change[] {
  const { deployment, deployment_status: step, repository, sender } = deploymentEvent.parse(sent);
  const status = statusOf(step.state);
  if (!status) return [];
  const change: Change = {
    id: step.id,
    at: step.created_at,
    kind: "deploy",
    service: repository.name,
    environment: deployment.environment,
    version: deployment.sha,
    summary: deployment.description,
    author: deployment.creator?.login ?? sender?.login,
    status,
    url: step.log_url ?? step.target_url,
  };
  return [change];
}

function readRelease(sent: unknown): Change[] {
  const { action, release, repository, sender } = releaseEvent.parse(sent);
  // One release fires several actions.
  if (action !== "published") return [];
  const change: Change = {
    id: release.id,
    at: release.published_at,
    kind: "deploy",
    service: repository.name,
    version: release.tag_name,
    summary: `Release ${release.name ?? release.tag_name}`,
    author: sender?.login,
    status: "succeeded",
    url: release.html_url,
  };
  return [change];
}

export const github: ChangeSender = {
  authenticate: hubSignatureProof,
  parse({ headers, body }) {
    const event = headers["x-github-event"];
    if (!event) throw new Error("The X-GitHub-Event header is missing.");
    if (event === "deployment_status") return { changes: readDeployment(readBody(body)) };
    return event === "release" ? { changes: readRelease(readBody(body)) } : {};
  },
};
