import { z } from "zod";
import { sameSecret } from "../../../core/util/secrets.ts";
import { readBody } from "../../alerts/senders/body.ts";
import { time, word, words } from "../../alerts/senders/fields.ts";
import { type Change, type ChangeSender, changeSourceKeys, statusOf } from "./sender.ts";

export const gitlabSettings = z.strictObject({ type: z.literal("gitlab"), ...changeSourceKeys });

const common = z.object({
  project: z
    .object({ path_with_namespace: word })
    .transform((project) => project.path_with_namespace.split("/").at(-1)),
  user: z.object({ username: words }).nullish(),
});

const deployment = common.extend({
  deployment_id: word,
  status: word,
  status_changed_at: time,
  environment: words,
  short_sha: words,
  commit_title: words,
  deployable_url: words,
  commit_url: words,
});

const pipeline = common.extend({
  object_attributes: z.object({ id: word, sha: word, finished_at: time, url: words }),
  commit: z.object({ title: words }).nullish(),
  builds: z.array(z.object({ status: word, environment: z.object({ name: word, action: words }).nullish() })),
});

function readDeployment(sent: unknown): Change[] {
  const { project, user, environment, ...step } = deployment.parse(sent);
  const status = statusOf(step.status);
  if (!status) return [];
  const change: Change = {
    id: step.deployment_id,
    at: step.status_changed_at,
    kind: "deploy",
    service: project,
    environment,
    version: step.short_sha,
    summary: step.commit_title,
    author: user?.username,
    status,
    url: step.deployable_url ?? step.commit_url,
  };
  return [change];
}

/** A pipeline changes something only through its jobs that deploy to an environment. */
function readPipeline(sent: unknown): Change[] {
  const { project, user, commit, builds, object_attributes: run } = pipeline.parse(sent);
  if (!run.finished_at) return [];
  return builds.flatMap(({ environment, ...job }) => {
    const status = statusOf(job.status);
    if (!status || !environment || (environment.action ?? "start") !== "start") return [];
    return {
      id: run.id,
      at: run.finished_at,
      kind: "deploy",
      service: project,
      environment: environment.name,
      version: run.sha,
      summary: commit?.title,
      author: user?.username,
      status,
      url: run.url,
    };
  });
}

export const gitlab: ChangeSender = {
  authenticate({ headers }, { secret }) {
    const token = headers["x-gitlab-token"];
    if (!token) return "absent";
    return sameSecret(token, secret) ? "valid" : { wrong: "X-Gitlab-Token is wrong." };
  },
  parse({ body }) {
    const sent = z.looseObject({}).parse(readBody(body));
    if (sent.object_kind === "deployment") return { changes: readDeployment(sent) };
    return sent.object_kind === "pipeline" ? { changes: readPipeline(sent) } : {};
  },
};
