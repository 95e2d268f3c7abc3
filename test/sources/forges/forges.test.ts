import { describe, expect, it, onTestFinished } from "vitest";
import { startServer } from "../../channels/support/server.ts";
import { serveMock } from "../../support/telemetry/mock.ts";
import { toolsOf } from "../call-tools.ts";

const NOW = "2026-03-01T12:00:00Z";
const EARLIER = "2026-03-01T11:00:00Z";
const LONG_AGO = "2026-01-01T00:00:00Z";
const numbers = Array.from({ length: 130 }, (_, at) => at + 1);
const authorOf = (number) => (number > 100 ? "late" : "early");
const pageOf = (items, query) => items.slice((query.page - 1) * query.per_page, query.page * query.per_page);

const run = (id, name, conclusion) => ({
  id,
  name,
  conclusion,
  head_branch: "main",
  head_sha: "abc",
  updated_at: EARLIER,
  html_url: `run/${id}`,
});
const pipeline = (id, ref, status) => ({ id, ref, status, sha: "abc", updated_at: EARLIER, web_url: `run/${id}` });
const review = (login, state) => ({ user: { login }, state });

/** Each route is keyed by its path and the query that it needs, apart from paging. */
const HOSTS = {
  github: {
    root: "/repos/acme/cart/",
    bodyKey: "body",
    routes: {
      releases: () => [
        { tag_name: "v3", prerelease: false, published_at: null },
        { tag_name: "v2", prerelease: false, published_at: EARLIER },
        { tag_name: "v1", prerelease: false, published_at: LONG_AGO },
      ],
      "compare/v1...v2": (query) => ({
        total_commits: 130,
        behind_by: 0,
        commits: pageOf(numbers, query).map((n) => ({
          sha: `sha${n}`,
          commit: { message: `Change ${n}\n\nWhy`, author: { name: authorOf(n) } },
        })),
        files:
          query.page === "1"
            ? [
                { filename: "README", changes: 1 },
                { filename: "pool.ts", changes: 3 },
              ]
            : undefined,
      }),
      "pulls?state=closed&sort=updated&direction=desc": () => [
        { number: 6, title: "Abandoned", user: null, merged_at: null },
        { number: 5, title: "Shrink the pool", user: { login: "dev" }, merged_at: EARLIER },
        { number: 4, title: "Old", user: null, merged_at: LONG_AGO },
      ],
      "pulls/7": () => ({
        number: 7,
        title: "Fix",
        user: { login: "dev" },
        state: "open",
        html_url: "pr/7",
        mergeable_state: "dirty",
        head: { sha: "abc" },
      }),
      "pulls/7/reviews": () => [
        review("lead", "CHANGES_REQUESTED"),
        review("lead", "APPROVED"),
        review("lead", "COMMENTED"),
        review("dba", "CHANGES_REQUESTED"),
      ],
      "commits/abc/check-runs": () => ({ check_runs: [{ name: "lint", conclusion: null }] }),
      "commits/abc/status": () => ({ statuses: [{ context: "pipeline 9", state: "error" }] }),
      "actions/runs": () => ({
        workflow_runs: [run(10, "docs", "success"), run(9, "ci", "failure"), run(8, "docs", "failure")],
      }),
      "actions/runs/9/jobs": () => ({
        jobs: [
          { name: "lint", conclusion: "success" },
          { name: "unit", conclusion: "timed_out" },
        ],
      }),
    },
  },
  gitlab: {
    root: "/projects/acme%2Fcart/",
    bodyKey: "description",
    routes: {
      releases: () => [
        { tag_name: "v3", released_at: "2027-01-01T00:00:00Z" },
        { tag_name: "v2", released_at: EARLIER },
        { tag_name: "v1", released_at: LONG_AGO },
      ],
      "repository/compare?from=v1&to=v2": () => ({
        commits: numbers.map((n) => ({ id: `sha${n}`, title: `Change ${n}`, author_name: authorOf(n) })),
        diffs: [
          { new_path: "README", diff: "@@ -0,0 +1 @@\n+a\n" },
          { new_path: "pool.ts", diff: "@@ -1,2 +1,3 @@\n-a\n+b\n+c\n d\n" },
        ],
      }),
      "merge_requests?state=merged&order_by=updated_at": () => [
        { iid: 5, title: "Shrink the pool", author: { username: "dev" }, merged_at: EARLIER },
        { iid: 4, title: "Old", author: null, merged_at: LONG_AGO },
      ],
      "merge_requests/7": () => ({
        iid: 7,
        title: "Fix",
        author: { username: "dev" },
        state: "opened",
        web_url: "pr/7",
        detailed_merge_status: "conflict",
        head_pipeline: { id: 9, status: "failed" },
      }),
      "merge_requests/7/approvals": () => ({ approved_by: [{ user: { username: "lead" } }] }),
      "merge_requests/7/reviewers": () => [{ user: { username: "dba" }, state: "requested_changes" }],
      pipelines: () => [pipeline(10, "docs", "success"), pipeline(9, "main", "failed"), pipeline(8, "docs", "failed")],
      "pipelines/9/jobs?scope=failed": () => [
        { name: "lint", stage: "test", allow_failure: true },
        { name: "unit", stage: "test", failure_reason: "script_failure" },
      ],
    },
  },
};

describe.each(["github", "gitlab"] as const)("%s", (type) => {
  const { root, routes, bodyKey } = HOSTS[type];

  async function forge(table = {}) {
    const tickets: Record<string, string>[] = [];
    const server = await startServer({
      http({ method, path, query, headers, json }) {
        if (headers.authorization !== "Bearer forge-token")
          return { status: 401, body: { message: "Bad credentials" } };
        if (!path.startsWith(root)) return { status: 404, body: { message: "Not Found" } };
        if (method === "POST" && path === `${root}issues` && headers["content-type"] === "application/json") {
          tickets.push(json());
          return { status: 201, body: { html_url: "issue/1", web_url: "issue/1" } };
        }
        const filters = new URLSearchParams([...query].filter(([name]) => !name.endsWith("page")));
        const route = routes[path.slice(root.length) + (filters.size ? `?${filters}` : "")];
        if (method !== "GET" || !route) throw new Error(`Unexpected ${method} ${path}?${query}`);
        return { body: route(Object.fromEntries(query)) };
      },
    });
    onTestFinished(async () => {
      await server.stop();
      expect(server.errors).toEqual([]);
    });
    const git = { type, url: server.url, token: "forge-token", repositories: ["acme/cart"], ...table };
    return { ...toolsOf({ git }, () => new Date(NOW)), server, tickets };
  }

  it("compares the last two releases, counting every commit", async () => {
    const { said } = await (await forge()).call("git_compare");
    expect(said).toMatch(
      /v1 to v2: 130.*early \(100\), late \(30\).*pool.ts \(3\), README \(1\).*first:\n- sha130 Change 130 \(late\)/s,
    );
    expect(said).not.toContain("Partial");
  });

  it("says what holds a pull request up, and what was merged lately", async () => {
    const { call } = await forge();
    expect((await call("git_pull_request", { number: 7 })).said).toMatch(
      /open, merge status: conflict.*Approved by: lead\. Changes asked by: dba\..*Failed: pipeline 9\./s,
    );
    expect((await call("git_pull_request")).said).toMatch(/: 1\n- #5 Shrink the pool \(dev/);
  });

  it("names the failed jobs of a pipeline that is still broken", async () => {
    expect((await (await forge()).call("git_pipelines")).said).toMatch(
      /1 of 2 pipelines.*run\/9\. Failed jobs: unit \(\w+\)\n- passed/s,
    );
  });

  it("asks only about configured repositories, and says which could not be read", async () => {
    const { call, server, writes } = await forge({ repositories: { basket: "acme/cart", mail: "acme/gone" } });
    expect(await call("git_compare", { service: "acme/other" })).toMatchObject({
      status: "failed",
      fault: "arguments",
    });
    expect((await call("git_pull_request", { number: 7 })).said).toContain("needs one repository");
    expect([server.visits, writes]).toEqual([[], []]);
    expect((await call("git_compare")).said).toMatch(/130.*Partial result.*404/s);
    expect((await call("git_compare", { service: "mail" })).status).toBe("failed");
  });

  it("opens a ticket whose text can neither mention anyone nor run a quick action", async () => {
    const { call, tickets } = await forge({ allow_writes: true });
    const body = "log:\n```\n/close\r/assign @lead\nGET /cart";
    expect((await call("open_ticket", { service: "cart", title: "Ask @all\nnow", body })).said).toBe("Opened issue/1");
    const sent = tickets[0]?.[bodyKey];
    expect(`${tickets[0]?.title}\n${sent}`).not.toMatch(/@\w|^\s*\//m);
    expect(sent?.replaceAll("\u200b", "")).toBe(`\`\`\`\`\n${body}\n\`\`\`\``);
  });

  it("does not know whether a ticket was opened when the connection is lost", async () => {
    const { call, server } = await forge({ allow_writes: true });
    server.answerNext(/issues$/, "cut");
    expect((await call("open_ticket", { service: "cart", title: "t", body: "b" })).status).toBe("unknown");
    expect(server.visits).toHaveLength(1);
  });
});

it("does not call it nothing found while some repositories were not asked", async () => {
  const url = await serveMock(() => "[]");
  const statusWith = async (count) => {
    const repositories = Array.from({ length: count }, (_, at) => `acme/service${at}`);
    return (await toolsOf({ main: { type: "github", url, repositories } }).call("git_pull_request")).status;
  };
  expect([await statusWith(5), await statusWith(6)]).toEqual(["empty", "failed"]);
});
