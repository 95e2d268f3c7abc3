import { on } from "node:events";
import { setFlagsFromString } from "node:v8";
import { DEFAULT_AGENT } from "../../agents/roster/config.ts";
import { SERVER } from "../../core/audit/audit.ts";
import { SECOND_MS } from "../../core/util/clock.ts";
import { describeError, UsageError } from "../../core/util/errors.ts";
import { linkTo } from "../../gateway/access/sign-ins.ts";
import { type App, PROCESS_ROLES, startApp } from "../app.ts";
import { leaveCard } from "../client/local-server.ts";
import { loadSettings, type Settings } from "../config.ts";
import type { Flags } from "./flags.ts";

/** Beyond the workers' grace. Nothing is lost by leaving: what is unfinished is in the database. */
const STOP_WITHIN_MS = 20 * SECOND_MS;

/** On a large machine V8 lets garbage grow to three times what is in use before it collects, which looks like a leak. */
const COLLECT_SOONER = "--heap-growing-percent=40";

export async function run(flags: Flags): Promise<void> {
  const role = PROCESS_ROLES.find((known) => known === (flags.role ?? "all"));
  if (!role) throw new UsageError(`--role must be one of ${PROCESS_ROLES.join(", ")}.`);
  setFlagsFromString(COLLECT_SOONER);
  // One that comes during the start is followed once that is over.
  const hangUps = on(process, "SIGHUP");
  const settings = await loadSettings(flags.config);
  // Not `once`: npm passes Ctrl-C on, so it can arrive twice.
  const told = new Promise((resolve) => process.on("SIGTERM", resolve).on("SIGINT", resolve));

  const app = await startApp(settings, { role });
  const { log, mode } = app.runtime;
  // Platform SDKs let errors escape from their sockets. One channel's fault must not take the others down.
  process.on("unhandledRejection", (err) => log.error({ err }, "An error was left unhandled"));
  process.on("uncaughtException", (err) => log.error({ err }, "An error was left uncaught"));

  let removeCard = async () => {};
  if (role !== "worker" && app.url) {
    removeCard = await leaveCard(settings.config.server.data_dir, { url: app.url, key: app.keys.localKey });
    console.log(await welcome(app, settings, flags));
  }
  log.info({ role, mode, url: app.url }, "Ready");
  void reloadAtEach(hangUps, app);

  log.info({ signal: await told }, "Stopping");
  setTimeout(() => {
    log.error("Could not stop in time; unfinished work resumes at the next start");
    process.exit(1);
  }, settings.config.worker.shutdown_grace + STOP_WITHIN_MS);
  await removeCard();
  await app.stop();
  log.info("Stopped");
}

async function reloadAtEach(signals: AsyncIterable<unknown>, { live, runtime: { log } }: App): Promise<void> {
  for await (const _ of signals) {
    await live.reload(SERVER).catch((error) => log.error(`The config was not reloaded. ${describeError(error)}`));
  }
}

async function welcome({ url = "", runtime, roster, keys, signIns }: App, { config, files }: Settings, flags: Flags) {
  const firstKey = await keys.createFirstAdminKey();
  const firstAdmin = firstKey && (await keys.actorFor(firstKey));
  const consoleUrl = config.server.public_url ?? url;
  const model = roster.agents.get(DEFAULT_AGENT)?.models[0];
  const dutyroom = process.env.npm_lifecycle_event ? "npx dutyroom" : "dutyroom";
  const withConfig = flags.config ? ` --config ${flags.config}` : "";
  return [
    "",
    `Dutyroom is serving on ${url} (${runtime.mode} mode)`,
    firstAdmin
      ? `  Console   ${linkTo(consoleUrl, await signIns.makeLink(firstAdmin))} (signs you in once, within an hour)`
      : `  Console   ${consoleUrl} (sign in with a key, or run: ${dutyroom} console${withConfig})`,
    `  Config    ${files.join(", ") || "none yet; docs/getting-started.md shows how to add a chat and alerts"}`,
    `  Data      ${config.server.data_dir}`,
    `  Model     ${model?.modelId ?? "none, so I report only what I can measure. Set OPENAI_API_KEY or ANTHROPIC_API_KEY."}`,
    ...(firstKey ? [`  Admin key ${firstKey} (shown only this once)`] : []),
    "",
    "Talk to it from another terminal:",
    `  ${dutyroom} ask "How is this host doing?"${withConfig}`,
    `  ${dutyroom} chat${withConfig}`,
    `  curl ${url}/api/messages -H "Authorization: Bearer ${firstKey ?? "YOUR_KEY"}" --json '{"text":"/status"}'`,
    "",
  ].join("\n");
}
