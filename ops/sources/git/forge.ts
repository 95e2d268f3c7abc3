/** What the tools need of one repository, wherever it is hosted. Lists come newest first, and times are RFC 3339. */
export interface Forge {
  releases(): Promise<{ tag: string; at: string }[]>;
  compare(from: string, to: string): Promise<Comparison>;
  /** Among the `PAGE_SIZE` that were updated last. */
  merged(): Promise<{ number: number; title: string; author: string; at: string }[]>;
  pullRequest(number: number): Promise<PullRequest>;
  /** The last `PAGE_SIZE`. */
  pipelines(branch?: string): Promise<Pipeline[]>;
  failedJobs(pipelineId: number): Promise<Listed<string>>;
  /** Returns its address. */
  openTicket(title: string, body: string): Promise<string>;
}

export type Result = "passed" | "failed" | "running" | "not run";

export interface Comparison {
  commitCount: number;
  commits: { sha: string; title: string; author: string }[];
  files: { path: string; changedLines: number }[];
  gaps: string[];
}

export interface PullRequest {
  title: string;
  author: string;
  state: string;
  url: string;
  /** In the host's own word, such as "blocked" or "conflict". */
  mergeability: string;
  approvedBy: string[];
  changesAskedBy: string[];
  checks: { name: string; result: Result }[];
  isWhole: boolean;
}

interface Pipeline {
  id: number;
  name: string;
  branch: string;
  sha: string;
  result: Result;
  at: string;
  url: string;
}

export interface Listed<Item> {
  items: Item[];
  isWhole: boolean;
}

export const PAGE_SIZE = 100;
const MOST_PAGES = 10;

/** Pages by number, since following a `Link` header would take the token wherever it points. */
export async function allPages<Item>(
  read: (page: { page: number; per_page: number }) => Promise<Item[]>,
): Promise<Listed<Item>> {
  const items: Item[] = [];
  for (let page = 1; page <= MOST_PAGES; page++) {
    const more = await read({ page, per_page: PAGE_SIZE });
    items.push(...more);
    if (more.length < PAGE_SIZE) return { items, isWhole: true };
  }
  return { items, isWhole: false };
}
