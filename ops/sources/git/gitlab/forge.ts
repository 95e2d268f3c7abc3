import { z } from "zod";
import { change, type RestApi, withQuery } from "../../../clients/rest-api.ts";
import { allPages, type Comparison, type Forge, PAGE_SIZE, type PullRequest, type Result } from "../forge.ts";

const maybe = z.string().nullish();
const flag = z.boolean().nullish();
const username = z
  .object({ username: z.string() })
  .nullish()
  .transform((user) => user?.username ?? "a deleted account");

const releases = z.array(z.object({ tag_name: z.string(), released_at: z.string() }));
const comparison = z.object({
  commits: z.array(z.object({ id: z.string(), title: z.string(), author_name: z.string() })),
  diffs: z.array(z.object({ new_path: z.string(), diff: z.string(), too_large: flag, collapsed: flag })),
  compare_timeout: flag,
});
const requestSummary = z.object({ iid: z.number(), title: z.string(), author: username, merged_at: maybe });
const request = requestSummary.extend({
  state: z.string(),
  draft: flag,
  web_url: z.string(),
  detailed_merge_status: maybe,
  head_pipeline: z.object({ id: z.number(), status: z.string() }).nullish(),
});
const approvals = z.object({ approved_by: z.array(z.object({ user: username })) });
const reviewers = z.array(z.object({ user: username, state: z.string() }));
const pipelines = z.array(
  z.object({
    id: z.number(),
    name: maybe,
    ref: z.string(),
    sha: z.string(),
    status: z.string(),
    updated_at: z.string(),
    web_url: z.string(),
  }),
);
const jobs = z.array(z.object({ name: z.string(), stage: z.string(), allow_failure: flag, failure_reason: maybe }));

function resultOf(status: string): Result {
  if (status === "success") return "passed";
  if (status === "failed") return "failed";
  return ["canceled", "canceling", "skipped", "manual"].includes(status) ? "not run" : "running";
}

export function gitlabForge(api: RestApi, repository: string): Forge {
  const root = `/projects/${encodeURIComponent(repository)}`;
  const get = <Reply>(path: string, schema: z.ZodType<Reply>, query = {}) =>
    api.json(withQuery(root + path, { per_page: PAGE_SIZE, ...query }), schema);

  /** GitLab does not page a comparison. It gives every commit, oldest first, and cuts the diffs short instead. */
  async function compare(from: string, to: string): Promise<Comparison> {
    const { commits, diffs, compare_timeout } = await api.json(
      withQuery(`${root}/repository/compare`, { from, to }),
      comparison,
    );
    const isCut = compare_timeout || diffs.some(({ too_large, collapsed }) => too_large || collapsed);
    return {
      commitCount: commits.length,
      commits: commits.reverse().map(({ id, title, author_name }) => ({ sha: id, title, author: author_name })),
      files: diffs.map(({ new_path, diff }) => ({ path: new_path, changedLines: diff.match(/^[+-]/gm)?.length ?? 0 })),
      gaps: isCut ? ["GitLab left out some diffs, so files are missing or undercounted."] : [],
    };
  }

  async function pullRequest(number: number): Promise<PullRequest> {
    const path = `${root}/merge_requests/${number}`;
    const [found, approved, asked] = await Promise.all([
      api.json(path, request),
      api.json(`${path}/approvals`, approvals),
      api.json(`${path}/reviewers`, reviewers),
    ]);
    const { head_pipeline: pipeline } = found;
    return {
      title: found.title,
      author: found.author,
      state: found.state === "opened" ? (found.draft ? "draft" : "open") : found.state,
      url: found.web_url,
      mergeability: found.detailed_merge_status ?? "unknown",
      approvedBy: approved.approved_by.map(({ user }) => user),
      changesAskedBy: asked.filter(({ state }) => state === "requested_changes").map(({ user }) => user),
      checks: pipeline ? [{ name: `pipeline ${pipeline.id}`, result: resultOf(pipeline.status) }] : [],
      isWhole: true,
    };
  }

  return {
    compare,
    pullRequest,
    releases: async () =>
      (await get("/releases", releases)).map(({ tag_name, released_at }) => ({ tag: tag_name, at: released_at })),
    merged: async () =>
      (await get("/merge_requests", z.array(requestSummary), { state: "merged", order_by: "updated_at" })).flatMap(
        ({ iid, title, author, merged_at }) => (merged_at ? { number: iid, title, author, at: merged_at } : []),
      ),
    pipelines: async (ref) =>
      (await get("/pipelines", pipelines, { ref })).map((pipeline) => ({
        id: pipeline.id,
        name: pipeline.name ?? "pipeline",
        branch: pipeline.ref,
        sha: pipeline.sha,
        result: resultOf(pipeline.status),
        at: pipeline.updated_at,
        url: pipeline.web_url,
      })),
    async failedJobs(id) {
      const { items, isWhole } = await allPages((page) =>
        get(`/pipelines/${id}/jobs`, jobs, { ...page, scope: "failed" }),
      );
      const blocking = items.filter(({ allow_failure }) => !allow_failure);
      return {
        items: blocking.map(({ name, stage, failure_reason }) => `${name} (${failure_reason ?? stage})`),
        isWhole,
      };
    },
    openTicket: async (title, description) =>
      (await api.json(`${root}/issues`, z.object({ web_url: z.string() }), change("POST", { title, description })))
        .web_url,
  };
}
