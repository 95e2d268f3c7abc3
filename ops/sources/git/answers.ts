import { DAY_MS } from "../../../core/util/clock.ts";
import { distinctBy, groupBy } from "../../../core/util/collections.ts";
import { clip, oneLine } from "../../../core/util/text.ts";
import { type Forge, PAGE_SIZE, type Result } from "./forge.ts";

const MOST_SHOWN = 15;
const FAILURES_OPENED = 3;

/** What one repository has to say. With no lines, nothing matched `query`. */
export interface Answer {
  query: string;
  lines: string[];
  gaps?: string[];
}

const short = (text: string): string => clip(oneLine(text), 120);

function some(items: string[], separator = ", "): string {
  const more = items.length > MOST_SHOWN ? [`and ${items.length - MOST_SHOWN} more`] : [];
  return [...items.slice(0, MOST_SHOWN), ...more].join(separator) || "none";
}

/** Without `to`, the release that was out at `atMs`; without `from`, the one before `to`. */
export async function compareReleases(
  forge: Forge,
  asked: { from?: string; to?: string },
  atMs: number,
): Promise<Answer> {
  const releases = asked.from && asked.to ? [] : await forge.releases();
  const newer = releases.findIndex(({ tag, at }) => (asked.to ? tag === asked.to : Date.parse(at) <= atMs));
  const to = asked.to ?? releases[newer]?.tag;
  const from = asked.from ?? (newer < 0 ? undefined : releases[newer + 1]?.tag);
  if (!from || !to) return { query: "two published releases to compare (give from and to)", lines: [] };

  const { commitCount, commits, files, gaps } = await forge.compare(from, to);
  const authors = groupBy(commits, ({ author }) => author).sort((a, b) => b.length - a.length);
  const mostChanged = files.toSorted((a, b) => b.changedLines - a.changedLines);
  const log = commits.map(({ sha, title, author }) => `- ${sha.slice(0, 8)} ${short(title)} (${short(author)})`);
  const lines = [
    `commits from ${from} to ${to}: ${commitCount}, files changed: ${files.length}`,
    `Authors: ${some(authors.map((own) => `${short(own[0].author)} (${own.length})`))}`,
    `Most changed, in lines: ${some(mostChanged.map(({ path, changedLines }) => `${short(path)} (${changedLines})`))}`,
    `Newest first:\n${some(log, "\n")}`,
  ];
  return { query: `compare ${from}...${to}`, lines, gaps };
}

export async function pullRequestStatus(forge: Forge, number: number): Promise<Answer> {
  const { title, author, state, url, mergeability, approvedBy, changesAskedBy, checks, isWhole } =
    await forge.pullRequest(number);
  const that = (wanted: Result) => checks.filter(({ result }) => result === wanted).map(({ name }) => short(name));
  const merging = state === "open" || state === "draft" ? `, merge status: ${mergeability}` : "";
  const lines = [
    `#${number} is ${state}${merging}. "${short(title)}" by ${author}, ${url}`,
    `Approved by: ${some(approvedBy)}. Changes asked by: ${some(changesAskedBy)}.`,
    `Checks: ${that("passed").length} of ${checks.length} passed. Failed: ${some(that("failed"))}. Running: ${some(that("running"))}.`,
  ];
  return { query: `pull request ${number}`, lines, gaps: isWhole ? [] : ["Not all reviews and checks were read."] };
}

export async function recentlyMerged(forge: Forge, atMs: number): Promise<Answer> {
  const from = new Date(atMs - DAY_MS);
  const all = await forge.merged();
  const merged = all.filter(({ at }) => new Date(at) >= from).sort((a, b) => b.at.localeCompare(a.at));
  const query = `pull requests merged since ${from.toISOString()}, among the ${PAGE_SIZE} updated last`;
  const list = merged.map(({ number, title, author, at }) => `- #${number} ${short(title)} (${author}, ${at})`);
  return { query, lines: list.length ? [`${query}: ${list.length}`, some(list, "\n")] : [] };
}

export async function pipelineStatus(forge: Forge, branch: string | undefined, atMs: number): Promise<Answer> {
  const from = new Date(atMs - DAY_MS);
  const query = `pipelines${branch ? ` of ${branch}` : ""} since ${from.toISOString()}`;
  const recent = (await forge.pipelines(branch)).filter(({ at }) => new Date(at) >= from);
  if (recent.length === 0) return { query, lines: [] };

  // A failure that a later run has mended is history.
  const latest = distinctBy(recent, ({ name, branch }) => `${name}\n${branch}`);
  const failed = latest.filter(({ result }) => result === "failed");
  const jobs = await Promise.all(failed.slice(0, FAILURES_OPENED).map(({ id }) => forge.failedJobs(id)));
  const list = [...failed, ...latest.filter((run) => !failed.includes(run))].map((run, at) => {
    const why = jobs[at] ? `. Failed jobs: ${some(jobs[at].items.map(short))}` : "";
    return `- ${run.result}: ${short(run.name)} on ${short(run.branch)} at ${run.sha.slice(0, 8)}, ${run.at}, ${run.url}${why}`;
  });
  const gaps = [
    recent.length === PAGE_SIZE && `Only the last ${PAGE_SIZE} runs were read; name a branch.`,
    (failed.length > FAILURES_OPENED || jobs.some(({ isWhole }) => !isWhole)) && "Not all failed jobs were read.",
  ].filter((gap) => gap !== false);
  return {
    query,
    lines: [`${failed.length} of ${latest.length} ${query} failed on their latest run`, some(list, "\n")],
    gaps,
  };
}
