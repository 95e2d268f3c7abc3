// Times the console's lists in Chromium with many rows behind each. docs/console.md has the method.
import { setTimeout as sleep } from "node:timers/promises";
import { chromium, type Page } from "playwright-core";
import { requireProgram } from "../../test/support/programs.ts";
import { HEADERS, SECRET, Servers } from "../servers.ts";
import { fewestRows, sessionId, storeRows } from "./rows.ts";

const ROWS = Number(process.argv[2] ?? 100_000);
if (!(ROWS >= 10_000)) throw new Error("Give at least 10000 rows.");
const TARGET_MS = 1000;
const VISITS = 3;
const LOOK_EVERY_MS = 20;
const GIVE_UP_MS = 30_000;

interface View {
  path: string;
  /** What shows that it is there: by default, a row of a table. */
  shows?: string;
  /** For a list with more pages: a cursor halfway down it. */
  halfway?: string | number;
}

const halfway = ROWS / 2;
const NO_ROWS = "main div.py-8.text-center";
const DISCLOSURES = "main summary";

const VIEWS: View[] = [
  { path: "/", shows: "main a[href^='/incidents/']" },
  { path: "/incidents", halfway },
  { path: "/incidents?status=open" },
  { path: "/incidents?severity=critical&service=service-10&days=30", halfway },
  { path: "/incidents?q=nowhere", shows: NO_ROWS },
  { path: "/alert-deliveries", shows: DISCLOSURES, halfway },
  { path: "/approvals", shows: NO_ROWS },
  { path: "/approvals?state=approved", shows: "main article", halfway },
  { path: "/sessions", halfway: sessionId(halfway) },
  { path: "/sessions?kind=schedule", halfway: sessionId(halfway) },
  { path: "/sessions?q=service-17", halfway: sessionId(halfway) },
  { path: "/sessions?q=nowhere", shows: NO_ROWS },
  { path: "/board", halfway },
  { path: "/schedules" },
  { path: "/schedules/health", halfway },
  { path: "/schedules/reports", halfway },
  { path: "/schedules/reports?name=report-7", halfway },
  { path: "/usage?days=30" },
  { path: "/usage?days=30&by=person" },
  { path: "/usage/response?days=30" },
  { path: "/settings/channels", shows: "main tr:has-text('hook:ops')", halfway },
  { path: "/settings/audit", shows: DISCLOSURES, halfway },
  { path: "/settings/audit?q=key.created", shows: DISCLOSURES, halfway },
  { path: "/settings/audit?q=nowhere", shows: NO_ROWS },
];

const SLOWEST_REQUEST = `Math.max(...performance.getEntriesByType("resource")
  .filter(({ name }) => name.includes("/api/") && !name.endsWith("/api/events"))
  .map(({ requestStart, responseEnd }) => responseEnd - requestStart))`;

async function msFor(work: () => Promise<unknown>) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Playwright's own waits soon look only twice a second, and would add up to half a second. */
async function until(holds: () => Promise<boolean>) {
  const start = performance.now();
  while (!(await holds())) {
    if (performance.now() - start > GIVE_UP_MS) throw new Error(`This never came to hold: ${holds}`);
    await sleep(LOOK_EVERY_MS);
  }
}

async function call(url: URL, body?: object) {
  const response = await fetch(url, { method: body ? "POST" : "GET", headers: HEADERS, body: JSON.stringify(body) });
  const answer = await response.text();
  if (!response.ok) throw new Error(`${url} answered ${response.status}: ${answer}`);
}

/** In the order of the table's columns. */
async function visit(page: Page, { path, shows = "main tbody tr", halfway }: View): Promise<number[]> {
  const rows = page.locator(shows);
  await page.goto("about:blank");
  const shown = await msFor(async () => {
    await page.goto(path, { waitUntil: "commit" });
    await until(() => rows.first().isVisible());
    await until(async () => (await page.locator("[aria-busy=true]").count()) === 0);
  });
  const times = [shown, await page.evaluate<number>(SLOWEST_REQUEST)];
  if (!halfway) return times;

  const [count, asked] = [await rows.count(), page.waitForRequest(/[?&]cursor=/)];
  const more = await msFor(async () => {
    await page.getByRole("button", { name: "Show more" }).dispatchEvent("click");
    await until(() => rows.nth(count).isVisible());
  });
  const later = new URL((await asked).url());
  later.searchParams.set("cursor", String(halfway));
  return [...times, more, await msFor(() => call(later))];
}

const servers = new Servers();
try {
  const { url, databaseUrl } = await servers.dutyroom();
  const schedule = { name: "health", every: "7d", playbook: "health", deliverTo: ["hook:ops"] };
  await call(new URL("/api/schedules", url), schedule);
  await storeRows(databaseUrl, ROWS);

  const browser = await chromium.launch({ executablePath: requireProgram("chromium"), args: ["--disable-gpu"] });
  servers.afterwards(() => browser.close());
  const page = await browser.newPage({ baseURL: url, locale: "en-GB" });
  await page.request.post("/auth/sign-in", { headers: { "x-dutyroom-console": "1" }, data: { key: SECRET } });

  console.log(`With ${ROWS} rows in each table; the median of ${VISITS} visits, in ms.\n`);
  console.log(
    "| View | Shown | Its slowest request | Next page shown | Request for a page halfway |\n|---|---|---|---|---|",
  );
  let worst = 0;
  for (const view of VIEWS) {
    const visits: number[][] = [];
    while (visits.length < VISITS) visits.push(await visit(page, view));
    const medians = [0, 1, 2, 3].map((column) => {
      const sorted = visits.flatMap((times) => times[column] ?? []).sort((a, b) => a - b);
      return sorted[Math.floor(VISITS / 2)];
    });
    worst = Math.max(worst, ...medians.map((ms) => ms ?? 0));
    console.log(`| \`${view.path}\` | ${medians.map((ms) => ms?.toFixed(0)).join(" | ")} |`);
  }
  if ((await fewestRows(databaseUrl)) < ROWS) throw new Error("Rows were deleted, so the times do not count.");
  console.log(`\nThe slowest took ${worst.toFixed(0)} ms; the target is under ${TARGET_MS} ms.`);
  process.exitCode = worst < TARGET_MS ? 0 : 1;
} finally {
  await servers.stop();
}
