import { randomUUID } from "node:crypto";
import { expect } from "vitest";
import { type Checked, CheckRunner } from "../../core/checks/batches.ts";
import { word } from "../../core/outbox/post.ts";
import { transact } from "../../core/runtime/runtime.ts";
import { openSession } from "../../core/sessions/sessions.ts";
import { inLanguage } from "../../core/util/language.ts";
import { openReporter } from "../../ops/reports/reporter.ts";
import type { ReportRequest, Summary } from "../../ops/reports/request.ts";
import { loadSettings } from "../../src/config.ts";
import { type Plan, startDutyroom } from "./dutyroom.ts";

const PUBLIC_URL = "https://duty.example.com";

/** The product, and a way to have it make one report with no schedule behind it. */
export async function startReportRoom(plan: Plan = {}) {
  const room = await startDutyroom({ server: `public_url = "${PUBLIC_URL}"`, ...plan });
  const { config } = await loadSettings(room.writeConfig(), room.env);
  const runner = new CheckRunner<string>("test:reports");
  const results = new Map<string, Checked[]>();
  function attach() {
    const { runtime } = room.app;
    runtime.background.add(
      runner.onResult(
        runtime,
        async ({ purpose, result }) =>
          async () =>
            results.set(purpose, result.checks),
      ),
    );
    const surroundings = { hasModel: false, workerPlaces: 1, publicUrl: config.server.public_url };
    return { runtime, reporter: openReporter(runtime, config, surroundings) };
  }
  let { runtime, reporter } = attach();

  async function findingsFor(request: ReportRequest) {
    const { id, sessionId } = request;
    const actor = { id: "system:schedule", name: "schedule", role: "viewer" } as const;
    const asked = { ...(await reporter.checksFor(request)), agent: "sre", actor };
    await transact(runtime, (tx) => runner.ask(tx, { sessionId, request: asked, purpose: id }));
    await expect.poll(() => results.has(id), { timeout: 70_000 }).toBe(true);
    return transact(runtime, await reporter.compose(request, results.get(id) ?? []));
  }

  const open = (url: string) => fetch(`${room.app.url}${url.replace(PUBLIC_URL, "")}`);

  async function make(
    wanted: Partial<ReportRequest>,
    summary: Summary = { missing: { en: "none is configured", zh: "尚未配置" } },
  ) {
    if (runtime !== room.app.runtime) ({ runtime, reporter } = attach());
    const id = randomUUID();
    const session = await transact(runtime, (tx) => openSession(tx, { key: id, kind: "chat", privacy: "shared" }));
    const period = { to: room.clock.now().toISOString() };
    const request = {
      id,
      name: "morning",
      timezone: "Asia/Shanghai",
      late: false,
      period,
      sessionId: session.id,
      ...wanted,
    };
    const findings = request.playbook ? await findingsFor(request) : undefined;
    const saying = await transact(runtime, (tx) => reporter.publish(tx, request, summary));
    // As the outbox would store it.
    const [en, zh] = (["en", "zh"] as const).map((language) => runtime.redact(word(saying, inLanguage(language))));
    const linkIn = ({ text }: { text: string }) => /[^\s(`]*\/reports\/[^\s)`]+/.exec(text)?.[0] ?? "";
    const links = { en: linkIn(en), zh: linkIn(zh) };
    const page = async (language: "en" | "zh" = "en") => (await open(links[language])).text();
    return { id, ...findings, en, zh, links, page };
  }
  return Object.assign(room, { reporter, make, open });
}
