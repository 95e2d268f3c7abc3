import { z } from "zod";
import { cleanText } from "../../../../core/util/text.ts";
import { change, type RestApi, withQuery } from "../../../clients/rest-api.ts";
import { allPages, type Comparison, type Forge, PAGE_SIZE, type PullRequest, type Result } from "../forge.ts";

/** GitHub lists no more than this for a comparison, and only on its first page. */
const MOST_FILES = 300;

const maybe = z.string().nullish();
const login = z
  .object({ login: z.string() })
  .nullish()
  .transform((user) => user?.login ?? "a deleted account");
const progress = { name: maybe, status: maybe, conclusion: maybe };

const releases = z.array(
  z.object({
    tag_name: z.string().transform(cleanText),
    prerelease: z.boolean(),
    published_at: maybe,
  }),
);
const comparison = z.object({
  total_commits: z.number(),
  behind_by: z.number(),
  commits: z.array(
    z.object({
      sha: z.string(),
      commit: z.object({ message: z.string(), author: z.object({ name: maybe }).nullish() }),
    }),
  ),
  files: z.array(z.object({ filename: z.string(), changes: z.number() })).default([]),
});
const pullSummary = z.object({ number: z.number(), title: z.string(), user: login, merged_at: maybe });
const pull = pullSummary.extend({
  state: z.string(),
  draft: z.boolean().optional(),
  html_url: z.string(),
  mergeable_state: z.string(),
  head: z.object({ sha: z.string().regex(/^\w+$/) }),
});
const reviews = z.array(z.object({ user: login, state: z.string() }));
const checkRuns = z.object({ check_runs: z.array(z.object(progress)) });
const statuses = z.object({ statuses: z.array(z.object({ context: z.string(), state: z.string() })) });
const runs = z.object({
  workflow_runs: z.array(
    z.object({
      ...progress,
      id: z.number(),
      head_branch: maybe,
      head_sha: z.string(),
      updated_at: z.string(),
      html_url: z.string(),
    }),
  ),
});
const jobs = z.object({ jobs: z.array(z.object({ ...progress, steps: z.array(z.object(progress)).default([]) })) });

function resultOf(conclusion: string | null | undefined): Result {
  if (!conclusion || conclusion === "pending") return "running";
  if (conclusion === "success" || conclusion === "neutral") return "passed";
  return ["failure", "error", "timed_out", "startup_failure"].includes(conclusion) ? "failed" : "not run";
}

const hasFailed = ({ conclusion }: { conclusion?: string | null }): boolean => resultOf(conclusion) === "failed";

export function githubForge(api: RestApi, repository: string): Forge {
  const root = `/repos/${repository}`;
  const get = <Reply>(path: string, schema: z.ZodType<Reply>, query = {}) =>
    api.json(withQuery(root + path, { per_page: PAGE_SIZE, ...query }), schema);

  async function compare(from: string, to: string): Promise<Comparison> {
    const pages: z.output<typeof comparison>[] = [];
    const { items } = await allPages(async (page) => {
      const reply = await get(`/compare/${encodeURIComponent(from)}...${encodeURIComponent(to)}`, comparison, page);
      pages.push(reply);
      return reply.commits;
    });
    const { total_commits = 0, behind_by = 0, files = [] } = pages[0] ?? {};
    return {
      commitCount: total_commits,
      commits: items.reverse().map(({ sha, commit }) => ({
        sha,
        title: commit.message.split("\n")[0] ?? "",
        author: commit.author?.name ?? "unknown",
      })),
      files: files.map(({ filename, changes }) => ({ path: filename, changedLines: changes })),
      gaps: [
        items.length < total_commits && `Only the oldest ${items.length} commits were read.`,
        files.length >= MOST_FILES && `GitHub lists only the first ${MOST_FILES} files.`,
        behind_by > 0 && `${from} has ${behind_by} commits that ${to} lacks; swap the two to see them.`,
      ].filter((gap) => gap !== false),
    };
  }

  async function pullRequest(number: number): Promise<PullRequest> {
    const found = await api.json(`${root}/pulls/${number}`, pull);
    const commit = `/commits/${found.head.sha}`;
    const [reviewed, checked, reported] = await Promise.all([
      allPages((page) => get(`/pulls/${number}/reviews`, reviews, page)),
      allPages(async (page) => (await get(`${commit}/check-runs`, checkRuns, page)).check_runs),
      allPages(async (page) => (await get(`${commit}/status`, statuses, page)).statuses),
    ]);
    // Reviews come oldest first, and a comment leaves a person's earlier verdict standing.
    const verdicts = new Map(
      reviewed.items
        .filter(({ state }) => !["COMMENTED", "PENDING"].includes(state))
        .map(({ user, state }) => [user, state]),
    );
    const whoSaid = (verdict: string) => [...verdicts].filter(([, state]) => state === verdict).map(([user]) => user);
    return {
      title: found.title,
      author: found.user,
      state: found.merged_at ? "merged" : found.draft && found.state === "open" ? "draft" : found.state,
      url: found.html_url,
      mergeability: found.mergeable_state === "dirty" ? "conflict" : found.mergeable_state,
      approvedBy: whoSaid("APPROVED"),
      changesAskedBy: whoSaid("CHANGES_REQUESTED"),
      checks: [
        ...checked.items.map(({ name, conclusion }) => ({ name: name ?? "check", result: resultOf(conclusion) })),
        ...reported.items.map(({ context, state }) => ({ name: context, result: resultOf(state) })),
      ],
      isWhole: reviewed.isWhole && checked.isWhole && reported.isWhole,
    };
  }

  return {
    compare,
    pullRequest,
    releases: async () =>
      (await get("/releases", releases))
        .flatMap(({ tag_name, prerelease, published_at }) =>
          published_at && !prerelease ? { tag: tag_name, at: published_at } : [],
        )
        .sort((a, b) => b.at.localeCompare(a.at)),
    merged: async () =>
      (await get("/pulls", z.array(pullSummary), { state: "closed", sort: "updated", direction: "desc" })).flatMap(
        ({ number, title, user, merged_at }) => (merged_at ? { number, title, author: user, at: merged_at } : []),
      ),
    pipelines: async (branch) =>
      (await get("/actions/runs", runs, { branch })).workflow_runs.map((run) => ({
        id: run.id,
        name: run.name ?? "workflow",
        branch: run.head_branch ?? "",
        sha: run.head_sha,
        result: resultOf(run.conclusion),
        at: run.updated_at,
        url: run.html_url,
      })),
    async failedJobs(id) {
      const { items, isWhole } = await allPages(
        async (page) => (await get(`/actions/runs/${id}/jobs`, jobs, page)).jobs,
      );
      const names = items
        .filter(hasFailed)
        .map(({ name, conclusion, steps }) => `${name} (${steps.find(hasFailed)?.name ?? conclusion})`);
      return { items: names, isWhole };
    },
    openTicket: async (title, body) =>
      (await api.json(`${root}/issues`, z.object({ html_url: z.string() }), change("POST", { title, body }))).html_url,
  };
}
